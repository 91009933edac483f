import type { Schemas } from "@/api/client";
import { useBill } from "@/api/hooks";
import { count, money, plural, score, signed, title } from "@/lib/format";
import { Cost } from "@/ui/Cost";
import { usePaged } from "@/ui/Paged";
import { Stat, Stats } from "@/ui/Stats";

type Version = Schemas["TemplateVersion"];
type Amount = number | string | null | undefined;

interface Props {
  version: Version;
  before?: { version: Version; name: string };
  /** The page's filters. */
  where: string[];
}

/** A version's scores and cost, each with its plain difference from the version before. */
export function Figures({ version, before, where }: Props) {
  const mostScoredFirst = version.scores.toSorted((a, b) => b.traces - a.traces);
  const [scores, more] = usePaged(mostScoredFirst, 4);
  const difference = (now: Amount, then: Amount, format: (value: number) => string) =>
    now != null && then != null && `${signed(Number(now) - Number(then), format)} from ${before?.name}`;

  // The calls that have a price may be the cheap ones, so a difference without the others would mislead.
  function costNote() {
    if (version.unpriced_calls) return `No price for ${plural(version.unpriced_calls, "call")}`;
    if (before?.version.unpriced_calls) return `Not compared: ${before.name} has calls with no price`;
    return difference(version.cost_per_call_usd, before?.version.cost_per_call_usd, money);
  }

  return (
    <>
      <Stats>
        {scores.map(({ name, version: rubric, mean, traces }) => {
          // Means under two rubrics or judges are different measures.
          const then = before?.version.scores.find((one) => one.name === name && one.version === rubric);
          const hasNamesake = version.scores.some((one) => one.name === name && one.version !== rubric);
          return (
            <Stat
              key={JSON.stringify([name, rubric])}
              label={`${title(name)}${hasNamesake ? ` (${rubric})` : ""}, ${count(traces)} scored`}
              note={difference(mean, then?.mean, score)}
            >
              {score(mean)}
            </Stat>
          );
        })}
        <Stat label="Cost per call" note={costNote()}>
          <Cost of={{ cost_usd: version.cost_per_call_usd, unpriced_calls: version.unpriced_calls }} />
        </Stat>
        {version.where.length > 0 && <TraceCosts where={[...where, ...version.where]} />}
      </Stats>
      {more}
    </>
  );
}

/** These come from the bill, so they need an exact filter, and no sample is drawn for them. */
function TraceCosts({ where }: { where: string[] }) {
  const total = useBill([], where).data?.total ?? {};
  return (
    <>
      <Stat label="Cost per trace" note="All the calls of all its traces">
        <Cost of={total} figure={total.cost_per_trace_usd ?? null} />
      </Stat>
      {total.cost_per_outcome_usd && (
        <Stat label="Cost per success" note="All the calls of all its traces">
          <Cost of={total} figure={total.cost_per_outcome_usd} />
        </Stat>
      )}
    </>
  );
}
