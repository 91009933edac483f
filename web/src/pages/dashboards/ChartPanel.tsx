import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { metricOf, tracesOf } from "@/charts/metrics";
import { Panel } from "@/ui/Panel";
import { MetricChart } from "./MetricChart";
import type { Chart } from "./saving";
import { SqlChart } from "./SqlChart";

export const titleOf = ({ title, metric, by }: Chart) =>
  title || (metric ? metricOf(metric).label + (by ? ` by ${by}` : "") : "Query");

interface Props {
  chart: Chart;
  /** The dashboard's filter, with its range. */
  shared: string[];
}

export function ChartBody({ chart, shared }: Props) {
  const props = { label: titleOf(chart), chart, where: [...shared, ...(chart.where ?? [])] };
  return chart.metric ? <MetricChart {...props} /> : <SqlChart {...props} />;
}

export function ChartPanel({ chart, shared, menu }: Props & { menu: ReactNode }) {
  const title = titleOf(chart);
  const traces = tracesOf(chart.metric ?? undefined, [...shared, ...(chart.where ?? [])]);
  return (
    <Panel
      title={title}
      about={chart.where?.join(" ")}
      actions={
        <>
          <Link to="/traces" search={traces} aria-label={`Traces of ${title}`}>
            Traces
          </Link>
          {menu}
        </>
      }
    >
      <ChartBody chart={chart} shared={shared} />
    </Panel>
  );
}
