import { Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { useScores } from "@/api/hooks";
import { count, plural, score } from "@/lib/format";
import { greatest } from "@/lib/lists";
import { listedName, rangeOf, unitOf } from "@/lib/scores";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { ScoreTag } from "@/ui/ScoreTag";
import styles from "./Distributions.module.css";

/** A histogram for each version of a score in each group, all to one scale. */
export function Distributions({ name, by, ofSessions }: { name: string; by: string; ofSessions: boolean }) {
  const about = ofSessions ? `by the ${by} of each session’s first turn` : `by ${by}; a bar opens its traces`;
  return (
    <Panel title="Distribution" about={about}>
      <Loaded query={useScores(by, useWhere())}>
        {({ scores }) => {
          const rows = scores.filter((one) => listedName(one) === name);
          const tallest = greatest(rows, (row) => Math.max(...row.histogram) / row.traces) || 1;
          return (
            <Stack gap="md">
              <Paged items={rows} size={4}>
                {(row, index) => <Histogram key={index} row={row} by={by} tallest={tallest} />}
              </Paged>
            </Stack>
          );
        }}
      </Loaded>
    </Panel>
  );
}

function Histogram({ row, by, tallest }: { row: Schemas["ScoreSummary"]; by: string; tallest: number }) {
  const [view] = useView();
  return (
    <div>
      <Group gap="0 8px">
        <Text fw={600}>{row.group ?? `No ${by}`}</Text>
        <ScoreTag bare name={row.name} value={row.mean} />
        <Text fz="xs" c="dimmed">
          ± {score(row.margin)} · {plural(row.traces, unitOf(row))} · {row.version}
          {row.set_aside > 0 && ` · ${count(row.set_aside)} set aside`}
        </Text>
      </Group>
      <div className={styles.histogram}>
        {row.histogram.map((traces, tenth) => {
          const [from, to] = [tenth / 10, (tenth + 1) / 10];
          const label = `${from} to ${to}: ${plural(traces, unitOf(row))}`;
          const bar = (
            <>
              <i style={{ height: (90 * traces) / row.traces / tallest }} />
              <small>{from.toFixed(1)}</small>
            </>
          );
          // A filter reads only the scores of traces, so none would find these sessions.
          if (row.of_sessions) {
            return (
              <div key={tenth} role="img" aria-label={label} title={label}>
                {bar}
              </div>
            );
          }
          return (
            <Link
              key={tenth}
              to="/traces"
              search={scopeOf(view, `${by}=${row.group ?? ""}`, ...rangeOf(row.name, from, to))}
              aria-label={label}
              title={label}
            >
              {bar}
            </Link>
          );
        })}
      </div>
    </div>
  );
}
