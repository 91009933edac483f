import { Stack, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { compact, count } from "@/lib/format";
import { sum, unique } from "@/lib/lists";
import { periodOf } from "@/lib/period";
import { Legend } from "./Bars";
import { MOST_LINES, seriesColor } from "./colors";
import { figureText, FORMATS, groupName, metricOf, tracesOf } from "./metrics";
import { namesOf, slotsOf } from "./slots";
import { StepChart, type Limit } from "./StepChart";

interface Props {
  label: string;
  /** It has a step. */
  measured: Schemas["Measured"];
  /** The filter that it was measured with. */
  where: string[];
  /** When it was measured. */
  now: number;
  isGrouped: boolean;
  kind: "bars" | "lines";
  limits?: Limit[];
  /** Their stretches are shaded, and their groups are drawn before any other. */
  firings?: Schemas["Firing"][];
}

/** A metric over time, with a line for each group. A click, or a drag over a stretch, opens its traces. */
export function MeasuredChart({ label, measured, where, now, isGrouped, kind, limits, firings = [] }: Props) {
  const navigate = useNavigate();
  const { metric, unit, is_sum, rows } = measured;
  const { since, until = now } = periodOf(where, now);
  const slots = slotsOf(rows, since, Math.min(until, now));

  const byGroup = Map.groupBy(rows, (row) => row.group ?? null);
  const sizeOf = (group: string | null) => sum(byGroup.get(group) ?? [], (row) => (is_sum ? row.value : row.traces));
  const largest = [...byGroup.keys()].sort((a, b) => sizeOf(b) - sizeOf(a));
  const groups = unique([...firings.map(({ group }) => group ?? null), ...largest]);
  const zero = is_sum ? { value: 0, text: FORMATS[unit](0) } : null;
  const plots = groups.slice(0, MOST_LINES).map((group, index) => ({
    label: isGrouped ? groupName(group) : metricOf(metric).label,
    color: seriesColor(index),
    // The last of a row's filters is its group's.
    traces: tracesOf(metric, [...where, ...(byGroup.get(group)?.[0]?.filter.slice(-1) ?? [])]),
    figures: slots.map((slot) => {
      const row = slot.rows.find((row) => (row.group ?? null) === group);
      return row ? { value: Number(row.value), text: figureText(row, unit) } : zero;
    }),
  }));

  const fired = slots.map((slot) =>
    firings.some(({ since, until }) => Date.parse(since) <= slot.since && slot.since < Date.parse(until)),
  );
  const shaded = fired.flatMap((isFired, first): [number, number][] =>
    isFired && !fired[first - 1] ? [[first, [...fired, false].indexOf(false, first) - 1]] : [],
  );

  function open(first: number, last: number) {
    const time = (time = 0) => new Date(time).toISOString();
    const stretch = [`since=${time(slots[first]?.since)}`, `until=${time(slots[last]?.until)}`];
    void navigate({ to: "/traces", search: tracesOf(metric, [...where, ...stretch]) });
  }

  return (
    <Stack gap={6}>
      <StepChart
        label={label}
        steps={namesOf(slots)}
        plots={plots}
        kind={kind}
        format={unit === "count" ? compact : FORMATS[unit]}
        isCount={unit === "count"}
        isFilling={(slots.at(-1)?.until ?? 0) > now}
        limits={limits}
        shaded={shaded}
        onOpen={open}
      />
      {isGrouped && <Legend parts={plots} />}
      {groups.length > plots.length && (
        <Text fz="xs" c="dimmed">
          Only {plots.length} of {count(groups.length)} groups are drawn.
        </Text>
      )}
    </Stack>
  );
}
