import { Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { client, dataOf, problemOf, type Schemas } from "@/api/client";
import { count, money, NONE } from "@/lib/format";
import { Stat, Stats } from "@/ui/Stats";
import { Notice } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";

type Asked = Omit<Schemas["NewExperiment"], "name" | "limits">;

/** What an experiment would take. The plan `isCurrent` once it is for all that has been typed. */
export function usePlan(asked: Asked | undefined) {
  const latest = JSON.stringify(asked);
  const [settled] = useDebouncedValue(latest, 300);
  const isSettled = !!asked && settled === latest;
  const query = useQuery({
    queryKey: ["post", "/api/v1/experiment-plan", settled],
    queryFn: () =>
      client.POST("/api/v1/experiment-plan", { body: { ...(JSON.parse(settled) as Asked), name: "" } }).then(dataOf),
    enabled: isSettled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return {
    data: asked && query.data,
    error: asked && query.error,
    isCurrent: isSettled && query.isSuccess && !query.isPlaceholderData,
  };
}

export function Estimate({ plan: { data, error } }: { plan: ReturnType<typeof usePlan> }) {
  if (error) {
    return (
      <Text role="alert" c="var(--bad)" style={{ overflowWrap: "anywhere" }}>
        It cannot run: <WithCode text={problemOf(error).error} />
      </Text>
    );
  }
  const isUnpriced = !!data && data.cost_usd == null;
  return (
    <>
      <Stats>
        <Stat label="Items">{count(data?.items)}</Stat>
        <Stat label="Calls" note={!!data?.judge_calls && `${count(data.judge_calls)} of them the judge’s`}>
          {count(data?.calls)}
        </Stat>
        <Stat label="Cost, about" note={isUnpriced && "A model has no price"}>
          {isUnpriced ? "unknown" : data ? money(data.cost_usd) : NONE}
        </Stat>
      </Stats>
      {data?.warnings.map((warning) => (
        <Notice key={warning} tone="warn" icon={<TriangleAlert />}>
          <WithCode text={warning} />
        </Notice>
      ))}
    </>
  );
}
