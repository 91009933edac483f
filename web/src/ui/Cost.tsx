import { explain, marked, type Doubts } from "@/lib/doubts";
import { money, NONE } from "@/lib/format";

interface Props {
  of: Doubts & { cost_usd?: string | null };
  /** A figure that is worked out from the cost, such as the cost per trace, and so shares its doubts. */
  figure?: string | number | null;
}

/** A cost with the marks of its doubts. An unknown price is never shown as zero. */
export function Cost({ of, figure = of.cost_usd }: Props) {
  if (of.unpriced_calls && !Number(of.cost_usd)) return <span className="muted">unpriced</span>;
  if (figure == null) return NONE;
  return <span title={[`$${figure}`, ...explain(of)].join("\n")}>{marked(money(figure), of)}</span>;
}
