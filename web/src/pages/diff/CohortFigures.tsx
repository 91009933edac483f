import { api, read, type Schemas } from "@/api/client";
import { useDiagnosis } from "@/api/hooks";
import type { Pair } from "@/filters/Cohorts";
import { percent, title } from "@/lib/format";
import { CohortCosts } from "@/pages/bill/CohortCosts";
import { Stat } from "@/ui/Stats";

/** The cost and the success of two cohorts, each if they have it. They are the diagnosis's, so that Why says the same. */
export function CohortFigures({ pair }: { pair: Pair }) {
  const metrics = useDiagnosis(pair).data?.metrics;
  const find = (name: string) => metrics?.find((metric) => metric.name === name && !metric.within);
  const cost = find("cost_per_trace");
  const success = find("success");
  const enabled = success?.status === "better" && !!cost;
  const marginal = api.useQuery("get", "/api/v1/bill/marginal", read(pair), { enabled }).data;
  const shareOf = ({ value }: Schemas["Estimate"]) => percent(Number(value ?? NaN));

  return (
    <>
      {metrics && (
        <Stat label="Cost per trace" note={cost && title(cost.status)}>
          <CohortCosts pair={pair} costs={[cost?.baseline.value, cost?.candidate.value]} />
        </Stat>
      )}
      {success && (
        <Stat label="Success" note={marginal?.summary ?? title(success.status)}>
          {shareOf(success.baseline)} → {shareOf(success.candidate)}
        </Stat>
      )}
    </>
  );
}
