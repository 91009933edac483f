import { Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { useScores } from "@/api/hooks";
import { count, plural, score } from "@/lib/format";
import { greatest } from "@/lib/lists";
import { rangeOf } from "@/lib/scores";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { ScoreTag } from "@/ui/ScoreTag";
import styles from "./Distributions.module.css";

/** A histogram for each version of a score in each group, all to one scale. */
export function Distributions({ name, by }: { name: string; by: string }) {
  return (
    <Panel title="Distribution" about={`by ${by}; a bar opens its traces`}>
      <Loaded query={useScores(by, useWhere())}>
        {({ scores }) => {
          const rows = scores.filter((one) => one.name === name);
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
          ± {score(row.margin)} · {plural(row.traces, "trace")} · {row.version}
          {row.set_aside > 0 && ` · ${count(row.set_aside)} set aside`}
        </Text>
      </Group>
      <div className={styles.histogram}>
        {row.histogram.map((traces, tenth) => {
          const [from, to] = [tenth / 10, (tenth + 1) / 10];
          const label = `${from} to ${to}: ${plural(traces, "trace")}`;
          return (
            <Link
              key={tenth}
              to="/traces"
              search={scopeOf(view, `${by}=${row.group ?? ""}`, ...rangeOf(row.name, from, to))}
              aria-label={label}
              title={label}
            >
              <i style={{ height: (90 * traces) / row.traces / tallest }} />
              <small>{from.toFixed(1)}</small>
            </Link>
          );
        })}
      </div>
    </div>
  );
}
