import { Link } from "@tanstack/react-router";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { count, duration } from "@/lib/format";
import type { View } from "@/lib/view";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { CallCost } from "./CallCost";

const COLUMNS: Column<Schemas["SpanView"]>[] = [
  {
    title: "Model",
    cell: ({ span_id, model, name }) => (
      <Link to="." replace search={(view: View) => ({ ...view, span: span_id, tab: undefined })}>
        {model ?? name}
      </Link>
    ),
  },
  {
    title: "Attempt",
    cell: ({ attempt, error }) => (
      <>
        {attempt ?? 1} {error && <Tag tone="bad">failed</Tag>}
      </>
    ),
  },
  { title: "Latency", numeric: true, cell: (span) => duration(span.duration_ms) },
  { title: "In", numeric: true, cell: (span) => count(span.input_tokens) },
  { title: "Out", numeric: true, cell: (span) => count(span.output_tokens) },
  { title: "Cost", numeric: true, cell: (span) => <CallCost span={span} /> },
];

/** Each attempt of each call to a model, with what it cost. */
export function Calls({ trace }: { trace: Schemas["TraceView"] }) {
  const calls = useMemo(() => trace.spans.filter((span) => span.model_call), [trace]);
  return (
    <Panel flush>
      <DataTable label="Calls" rows={calls} columns={COLUMNS} empty={<Empty title="This trace called no model" />} />
    </Panel>
  );
}
