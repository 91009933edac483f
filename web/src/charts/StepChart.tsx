import { useElementSize } from "@mantine/hooks";
import { Fragment } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceArea, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { NONE } from "@/lib/format";
import type { Format } from "@/lib/units";
import { Legend } from "./Bars";
import { AXIS } from "./colors";
import { dotOf } from "./dots";
import { Tip } from "./Tip";
import { useDrag } from "./useDrag";

export interface StepPlot {
  label: string;
  color: string;
  /** One for each step, or null where it has none. */
  figures: ({ value: number; text: string } | null)[];
}

export interface Limit {
  label: string;
  value: number;
}

interface Props {
  label: string;
  steps: { tick: string; title: string }[];
  plots: StepPlot[];
  kind: "bars" | "lines";
  format: Format;
  /** Whether the axis has only whole numbers. */
  isCount?: boolean;
  /** Whether the last step has not ended yet. The line to it is then dashed. */
  isFilling?: boolean;
  limits?: Limit[];
  /** The first and the last step of each stretch that is shaded. */
  shaded?: [number, number][];
  onOpen: (first: number, last: number) => void;
}

const LEFT = 62;
const RIGHT = 8;

/** Figures that the server has worked out for each step. Unlike `TimeChart`, it never joins two steps into one. */
export function StepChart(props: Props) {
  const { label, steps, plots, kind, format, isCount, isFilling, limits = [], shaded = [], onOpen } = props;
  const { ref, width } = useElementSize();
  const [drag, dragging] = useDrag({ left: LEFT, width: width - LEFT - RIGHT, count: steps.length }, onOpen);
  const lastWhole = Math.max(0, steps.length - (isFilling ? 2 : 1));
  const rows = steps.map((_, index) => {
    const values = plots.map(({ figures }) => figures[index]?.value ?? null);
    return { index, values, whole: index <= lastWhole ? values : [], filling: index >= lastWhole ? values : [] };
  });
  const isFlat = limits.length === 0 && rows.every(({ values }) => values.every((value) => !value));

  const tip = (index: number) =>
    steps[index] && (
      <Tip title={steps[index].title}>
        <Legend parts={plots.map((plot) => ({ ...plot, text: plot.figures[index]?.text ?? NONE }))} />
      </Tip>
    );

  return (
    <div ref={ref} {...dragging}>
      <ComposedChart
        responsive
        aria-label={label}
        data={rows}
        style={{ height: 190, cursor: "pointer", userSelect: "none" }}
        margin={{ top: 16, right: RIGHT, bottom: 0, left: 0 }}
        barCategoryGap="12%"
        maxBarSize={28}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="index"
          scale="band"
          height={22}
          minTickGap={44}
          tickFormatter={(index: number) => steps[index]?.tick ?? ""}
        />
        <YAxis
          {...AXIS}
          width={LEFT}
          tickFormatter={(value: number) => format(value)}
          allowDecimals={!isCount}
          // With nothing above zero there is no scale, and Recharts would make one up.
          {...(isFlat && { domain: [0, 1], ticks: [0] })}
        />
        <Tooltip
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: "var(--slate)" }}
          content={({ label: index }) => tip(Number(index))}
        />
        {shaded.map(([first, last], index) => (
          <ReferenceArea key={index} x1={first} x2={last} fill="var(--red)" fillOpacity={0.12} />
        ))}
        {plots.map(({ color, figures }, index) => {
          const line = { stroke: color, strokeWidth: 1.75, dot: dotOf(figures), isAnimationActive: false };
          return kind === "bars" ? (
            <Bar key={index} dataKey={`values.${index}`} fill={color} isAnimationActive={false} />
          ) : (
            <Fragment key={index}>
              <Line {...line} dataKey={`whole.${index}`} />
              <Line {...line} dataKey={`filling.${index}`} strokeDasharray="2 4" />
            </Fragment>
          );
        })}
        {limits.map(({ label, value }) => (
          <ReferenceLine
            key={label}
            y={value}
            ifOverflow="extendDomain"
            stroke="var(--red)"
            strokeDasharray="4 3"
            pointerEvents="none"
            label={{ value: label, position: "insideBottomLeft", fill: "var(--bad)", fontSize: 11 }}
          />
        ))}
        {drag && <ReferenceArea x1={drag.from} x2={drag.to} fill="var(--violet)" fillOpacity={0.15} />}
      </ComposedChart>
    </div>
  );
}
