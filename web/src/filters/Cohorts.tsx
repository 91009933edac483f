import { Group } from "@mantine/core";
import { GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { useReleases } from "@/api/hooks";
import { useView } from "@/lib/view";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { FilterInput } from "./FilterInput";

export interface Pair {
  baseline: string[];
  candidate: string[];
  where: string[];
}

/** Chooses two cohorts, by default the latest release and the one before it. */
export function Cohorts({ children }: { children: (pair: Pair) => ReactNode }) {
  const [view, change] = useView();
  const releases = useReleases([]);

  return (
    <Loaded query={releases}>
      {({ releases }) => {
        const { baseline = [], candidate = [], where = [] } = view;
        const pair = (baseline.length + candidate.length === 0 && latestPair(releases)) || {
          baseline,
          candidate,
          where,
        };
        const input = (key: keyof Pair, name: string, placeholder: string) => (
          <FilterInput
            labelled
            name={name}
            placeholder={placeholder}
            filters={pair[key]}
            onChange={(filters) => change({ ...pair, [key]: filters })}
          />
        );
        return (
          <>
            <Group gap={8} align="start">
              {input("baseline", "Baseline", "release=v12")}
              {input("candidate", "Candidate", "release=v13")}
              {input("where", "Within", "All traces")}
            </Group>
            {pair.baseline.length > 0 && pair.candidate.length > 0 ? (
              children(pair)
            ) : (
              <Panel>
                <Empty icon={GitCompareArrows} title="Choose two cohorts">
                  Any filters will do: two releases, a flag off and on, or two stretches of time.
                </Empty>
              </Panel>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function latestPair(releases: Schemas["Release"][]): Pair | undefined {
  const named = releases.filter(({ release }) => release);
  for (const latest of named) {
    const before = named.find((other) => other !== latest && other.service === latest.service);
    if (!before) continue;
    const where = latest.service ? [`service=${latest.service}`] : [];
    return { baseline: [`release=${before.release}`], candidate: [`release=${latest.release}`], where };
  }
}
