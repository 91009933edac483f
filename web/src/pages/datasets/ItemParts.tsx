import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { useMayReadTraces } from "@/api/hooks";
import { plain, shortened, shortId } from "@/lib/format";

export const WITHHELD = "Text hidden by your role";

/** The beginning of an input or of an expected answer. */
export function Gist({ value, dimmed }: { value: unknown; dimmed?: boolean }) {
  if (value == null) return null;
  return (
    <Text lineClamp={2} c={dimmed ? "dimmed" : undefined}>
      {shortened(plain(value), 400)}
    </Text>
  );
}

export function TraceLink({ id, span }: { id: string; span?: string | null }) {
  const label = `Trace ${shortId(id)}`;
  if (!useMayReadTraces()) return <span className="mono muted">{label}</span>;
  return (
    <Link
      to="/traces/$id"
      params={{ id }}
      search={{ span: span ?? undefined }}
      className="mono"
      style={{ flex: "none" }}
    >
      {label}
    </Link>
  );
}

/** The trace that an item came from, if it came from one. */
export function SourceLink({ item: { trace_id, span_id } }: { item: Schemas["DatasetItem"] }) {
  return trace_id && <TraceLink id={trace_id} span={span_id} />;
}
