import { Table, Tooltip } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { explain, marked } from "@/lib/doubts";
import { count, money } from "@/lib/format";
import { doubtsOf } from "./spans";

/** What a span is billed, split into input, cache and output under the pointer. */
export function CallCost({ span }: { span: Schemas["SpanView"] }) {
  if (span.cost_basis === "unpriced") return <span>unpriced</span>;
  if (span.cost_usd == null) return null;
  const doubts = doubtsOf(span);
  const cost = marked(money(span.cost_usd), doubts);
  const parts = span.cost_parts;
  if (!parts) return <span title={explain(doubts).join("\n")}>{cost}</span>;

  const cached = span.cache_read_tokens ?? 0;
  const rows = [
    [span.cache_write_tokens ? "Input and cache writes" : "Input", (span.input_tokens ?? 0) - cached, parts.input_usd],
    ["Cache reads", cached, parts.cache_read_usd],
    ["Output", span.output_tokens, parts.output_usd],
  ] as const;
  const body = rows.map(([name, tokens, usd]) => [name, `${count(tokens)} tokens`, money(usd)]);

  return (
    <Tooltip
      label={
        <>
          <Table data={{ body }} fz="xs" withRowBorders={false} verticalSpacing={2} horizontalSpacing={6} />
          {explain(doubts).map((sentence) => (
            <div key={sentence}>{sentence}</div>
          ))}
        </>
      }
      openDelay={80}
      events={{ hover: true, focus: true, touch: true }}
    >
      <span style={{ textDecoration: "underline dotted", textUnderlineOffset: 3 }}>{cost}</span>
    </Tooltip>
  );
}
