import { useElementSize, useInterval } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { Fragment, useState } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceArea, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { Schemas } from "@/api/client";
import { useReleases } from "@/api/hooks";
import { marked } from "@/lib/doubts";
import { clock, clockSeconds, compact, day, moment, NONE, stretch } from "@/lib/format";
import { periodOf } from "@/lib/period";
import { scopeOf, useView, useWhere, type View } from "@/lib/view";
import { Legend } from "./Bars";
import { AXIS } from "./colors";
import { dotOf } from "./dots";
import { marksOf } from "./marks";
import type { Plot } from "./plots";
import { figuresOf, stepsOf, type Figure } from "./steps";
import { Tip } from "./Tip";
import { useDrag } from "./useDrag";

interface Props {
  label: string;
  series: Schemas["Series"];
  plots: Plot[];
  kind: "bars" | "lines";
  format: (value: number) => string;
  height?: number;
  /** What to add to the view of the traces behind a point. */
  through?: View;
}

const LEFT = 52;
const RIGHT = 8;
const DAY = 86_400_000;

/** Figures over time, with a mark at each release. A click, or a drag over a stretch, opens its traces. */
export function TimeChart({ label, series, plots, kind, format, height = 170, through }: Props) {
  const [view] = useView();
  const where = useWhere();
  const navigate = useNavigate();
  const { ref, width: outerWidth } = useElementSize();
  const width = outerWidth - LEFT - RIGHT;
  // While no trace comes, nothing else would move the axis on.
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), 10_000, { autoInvoke: true });

  const steps = stepsOf(series, periodOf(where, now), now);
  const { times, step } = steps;
  const figures = plots.map((plot) => figuresOf(plot, steps));
  // A step that is still filling has few traces, and so may swing. The line to it is dashed.
  const lastWhole = Math.max(0, times.length - (steps.isFilling ? 2 : 1));
  const rows = times.map((time, index) => {
    const all = figures.map((ofPlot) => ofPlot[index]?.value ?? null);
    return { time, values: all, whole: index <= lastWhole ? all : [], filling: index >= lastWhole ? all : [] };
  });
  const isFlat = rows.every(({ values }) => values.every((value) => !value));
  const tick = step >= DAY ? day : times.length * step > 2 * DAY ? moment : step < 60_000 ? clockSeconds : clock;
  const marks = marksOf(useReleases(view.where ?? []).data?.releases ?? [], steps, width);

  /** The first and last steps reach beyond the period, where their traces were not counted. */
  function stretchOf(first: number, last: number, now: number) {
    const { since = -Infinity, until = Infinity } = periodOf(where, now);
    // A period such as the last hour has moved on since its earliest trace was counted.
    const start = Math.min(since, series.total ? Date.parse(series.total.time) : since);
    return [Math.max(times[first] ?? 0, start), Math.min((times[last] ?? 0) + step, until)] as const;
  }

  const [drag, dragging] = useDrag({ left: LEFT, width, count: times.length }, (first, last) => {
    const [since, until] = stretchOf(first, last, Date.now()).map((time) => new Date(time).toISOString());
    const drawn = plots.find((_, place) => figures[place]?.slice(first, last + 1).some(Boolean));
    const added = drawn?.through ?? through;
    const scope = scopeOf(view, ...(added?.where ?? []));
    void navigate({ to: "/traces", search: { search: view.search, ...added, ...scope, since, until } });
  });

  function tip(index: number) {
    const textOf = (figure: Figure | null | undefined) =>
      figure ? `${figure.isUpperBound ? "at most " : ""}${marked(format(figure.value), figure.doubts)}` : NONE;
    const begun = marks.find((mark) => mark.time === times[index])?.names ?? [];
    return (
      <Tip title={stretch(...stretchOf(index, index, now))}>
        <Legend parts={plots.map((plot, place) => ({ ...plot, text: textOf(figures[place]?.[index]) }))} />
        {begun.map((name) => (
          <div key={name}>{name} began</div>
        ))}
      </Tip>
    );
  }

  return (
    <div ref={ref} {...dragging}>
      <ComposedChart
        responsive
        aria-label={label}
        data={rows}
        style={{ height, cursor: "pointer", userSelect: "none" }}
        margin={{ top: 16, right: RIGHT, bottom: 0, left: 0 }}
        barCategoryGap="12%"
        maxBarSize={28}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="time"
          scale="band"
          height={22}
          minTickGap={44}
          tickFormatter={(time: number) => tick(time)}
        />
        <YAxis
          {...AXIS}
          width={LEFT}
          tickCount={height < 120 ? 2 : 5}
          tickFormatter={format}
          allowDecimals={format !== compact}
          // With nothing above zero there is no scale, and Recharts would make one up.
          {...(isFlat && { domain: [0, 1], ticks: [0] })}
        />
        <Tooltip
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: "var(--slate)" }}
          content={({ label: time }) => times.includes(Number(time)) && tip(times.indexOf(Number(time)))}
        />
        {plots.map(({ label, color }, index) => {
          const line = { stroke: color, strokeWidth: 1.75, dot: dotOf(figures[index] ?? []), isAnimationActive: false };
          return kind === "bars" ? (
            <Bar key={label} dataKey={`values.${index}`} stackId="all" fill={color} isAnimationActive={false} />
          ) : (
            <Fragment key={label}>
              <Line {...line} dataKey={`whole.${index}`} />
              <Line {...line} dataKey={`filling.${index}`} strokeDasharray="2 4" />
            </Fragment>
          );
        })}
        {marks.map(({ time, label, shift }) => (
          <ReferenceLine
            key={time}
            x={time}
            stroke="var(--ink)"
            strokeOpacity={label ? 1 : 0.3}
            strokeDasharray="3 3"
            pointerEvents="none"
            label={{ value: label, dx: shift, position: "top", fill: "var(--ink)", fontSize: 11 }}
          />
        ))}
        {drag && <ReferenceArea x1={times[drag.from]} x2={times[drag.to]} fill="var(--violet)" fillOpacity={0.15} />}
      </ComposedChart>
    </div>
  );
}
