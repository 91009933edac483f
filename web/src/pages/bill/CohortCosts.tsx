import { useBill } from "@/api/hooks";
import type { Pair } from "@/filters/Cohorts";
import { explain, marked } from "@/lib/doubts";
import { money } from "@/lib/format";

type Amount = string | number | null | undefined;

/** A cost of each cohort. A comparison has no count of doubtful calls, so the marks are from each cohort's bill. */
export function CohortCosts({ pair, costs: [before, after] }: { pair: Pair; costs: [Amount, Amount] }) {
  return (
    <>
      <Side where={[...pair.where, ...pair.baseline]} cost={before} /> →{" "}
      <Side where={[...pair.where, ...pair.candidate]} cost={after} />
    </>
  );
}

function Side({ where, cost }: { where: string[]; cost: Amount }) {
  const total = useBill([], where).data?.total;
  const doubts = total ?? {};
  // Of a few traces a comparison gives no figure, but the bill has one.
  return <span title={explain(doubts).join("\n")}>{marked(money(cost ?? total?.cost_per_trace_usd), doubts)}</span>;
}
