import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Legend, StackedBar, type Part } from "@/charts/Bars";
import { SOURCES } from "@/charts/colors";
import { marked } from "@/lib/doubts";
import { count, money, plural } from "@/lib/format";
import { sum } from "@/lib/lists";
import { doubtsOf } from "./spans";

const HATCHED = "repeating-linear-gradient(135deg, var(--red) 0 2px, transparent 2px 4px)";

/** What filled a call's prompt, and what truncation kept out of it. */
export function ContextWindow({ trace, span }: { trace: Schemas["TraceView"]; span: Schemas["SpanView"] }) {
  const parts: Part[] = span.cost_by_source
    .filter((share) => share.input_tokens > 0)
    .map(({ source, input_tokens: value, cost_usd }) => ({
      ...SOURCES[source],
      value,
      text: cost_usd ? `${count(value)} · ${marked(money(cost_usd), doubtsOf(span))}` : count(value),
    }));
  if (parts.length === 0 && !span.truncation) return null;
  if (parts.length === 0) {
    const value = sum(span.context_blocks, (block) => block.token_count);
    parts.push({ ...SOURCES.retrieved, value, text: count(value) });
  }
  const kept = sum(parts, (part) => part.value);

  // A prompt is assembled on a span of its own, the last such before the call.
  const truncation = trace.spans.slice(0, trace.spans.indexOf(span) + 1).findLast((one) => one.truncation)?.truncation;
  const dropped = truncation?.dropped ?? [];
  const droppedBlocks = truncation?.dropped_blocks ?? dropped.length;
  const droppedTokens = truncation?.dropped_tokens ?? sum(dropped, (block) => block.token_count);
  if (droppedTokens > 0)
    parts.push({ label: "Dropped", color: HATCHED, value: droppedTokens, text: count(droppedTokens) });

  return (
    <Stack component="section" aria-label="Context window" gap={6} mb={6}>
      <Group justify="space-between" fz="xs">
        <b>Context window</b>
        <span className="muted">
          {plural(kept, "token")}
          {truncation?.budget_tokens != null && ` · truncation budget ${count(truncation.budget_tokens)}`}
        </span>
      </Group>
      <StackedBar parts={parts} height={12} />
      <Legend parts={parts} />
      {droppedBlocks > 0 && (
        <Text fz="xs" c="var(--bad)" lineClamp={3}>
          Truncation dropped {plural(droppedBlocks, "block")}
          {dropped.length > 0 && `: ${dropped.map(chunkName).join(", ")}`}
        </Text>
      )}
    </Stack>
  );
}

export const chunkName = ({ doc_id, chunk_index }: { doc_id?: string | null; chunk_index?: number | null }) =>
  `${doc_id ?? "document"}${chunk_index == null ? "" : `#${chunk_index}`}`;
