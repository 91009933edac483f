import { useNavigate } from "@tanstack/react-router";
import { Fragment, useState } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceArea, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { Schemas } from "@/api/client";
import { useReleases } from "@/api/hooks";
import { marked } from "@/lib/doubts";
import { clock, clockSeconds, day, moment } from "@/lib/format";
import { scopeOf, useView, type View } from "@/lib/view";
import { Legend } from "./Bars";
import { AXIS } from "./colors";
import { marksOf } from "./marks";
import type { Plot } from "./plots";
import { Tip } from "./Tip";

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

/** Figures over time, with a mark at each release. A click, or a drag over a stretch, opens its traces. */
export function TimeChart({ label, series, plots, kind, format, height = 170, through }: Props) {
  const [view] = useView();
  const navigate = useNavigate();
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const step = series.step_seconds * 1000;
  const times = timesOf(series);
  const values = plots.map(({ points }) => new Map(points.map(({ time, value }) => [Date.parse(time), value])));
  // A step that is still filling has few traces, and so may swing. The line to it is dashed.
  const lastWhole = Math.max(0, times.length - (isFilling(times, step) ? 2 : 1));
  const rows = times.map((time, index) => {
    const all = values.map((byTime) => byTime.get(time) ?? null);
    return { time, values: all, whole: index <= lastWhole ? all : [], filling: index >= lastWhole ? all : [] };
  });
  const isLong = times.length * step > 2 * 86_400_000;
  const tick = step >= 86_400_000 ? day : isLong ? moment : step < 60_000 ? clockSeconds : clock;

  const releases = useReleases(view.where ?? []).data?.releases ?? [];
  const marks = marksOf(releases, times, step);

  function openTraces() {
    setDrag(undefined);
    if (!drag) return;
    const since = new Date(Math.min(drag.from, drag.to)).toISOString();
    const until = new Date(Math.max(drag.from, drag.to) + step).toISOString();
    const scope = scopeOf(view, ...(through?.where ?? []));
    void navigate({ to: "/traces", search: { ...through, ...scope, since, until } });
  }

  return (
    <ComposedChart
      responsive
      aria-label={label}
      data={rows}
      style={{ height, cursor: "pointer", userSelect: "none" }}
      margin={{ top: 16, right: 8, bottom: 0, left: 0 }}
      barCategoryGap="12%"
      maxBarSize={28}
      onMouseDown={({ activeLabel: time }) => time != null && setDrag({ from: Number(time), to: Number(time) })}
      onMouseMove={({ activeLabel: time }) => drag && time != null && setDrag({ ...drag, to: Number(time) })}
      onMouseUp={openTraces}
      onMouseLeave={() => setDrag(undefined)}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis {...AXIS} dataKey="time" height={22} minTickGap={44} tickFormatter={(time: number) => tick(time)} />
      <YAxis {...AXIS} width={52} tickCount={height < 120 ? 2 : 5} tickFormatter={format} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: "var(--slate)" }}
        content={({ label: time }) => {
          const row = rows.find((row) => row.time === time);
          const parts = plots.map((plot, index) => {
            const value = row?.values[index];
            const doubts = plot.points.find((point) => Date.parse(point.time) === time)?.doubts ?? {};
            return { ...plot, text: value == null ? "–" : marked(format(value), doubts) };
          });
          const begun = marks.find((mark) => mark.time === time)?.names ?? [];
          return (
            row && (
              <Tip title={moment(row.time)}>
                <Legend parts={parts} />
                {begun.map((name) => (
                  <div key={name}>{name} began</div>
                ))}
              </Tip>
            )
          );
        }}
      />
      {plots.map(({ label, color, points }, index) => {
        const line = {
          stroke: color,
          strokeWidth: 1.75,
          connectNulls: true,
          dot: points.length < 12,
          isAnimationActive: false,
        };
        return kind === "bars" ? (
          <Bar key={label} dataKey={`values.${index}`} stackId="all" fill={color} isAnimationActive={false} />
        ) : (
          <Fragment key={label}>
            <Line {...line} dataKey={`whole.${index}`} />
            <Line {...line} dataKey={`filling.${index}`} strokeDasharray="2 4" />
          </Fragment>
        );
      })}
      {marks.map(({ time, label }) => (
        <ReferenceLine
          key={time}
          x={time}
          stroke="var(--ink)"
          strokeOpacity={label ? 1 : 0.3}
          strokeDasharray="3 3"
          label={{ value: label, position: "top", fill: "var(--ink)", fontSize: 11 }}
        />
      ))}
      {drag && <ReferenceArea x1={drag.from} x2={drag.to} fill="var(--violet)" fillOpacity={0.15} />}
    </ComposedChart>
  );
}

const isFilling = (times: number[], step: number) => (times.at(-1) ?? 0) + step > Date.now();

/** The start of every step from the first point to the last, since a step with no traces has no point. */
function timesOf({ points, step_seconds }: Schemas["Series"]): number[] {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return [];
  const [start, step] = [Date.parse(first.time), step_seconds * 1000];
  return Array.from({ length: (Date.parse(last.time) - start) / step + 1 }, (_, index) => start + index * step);
}
