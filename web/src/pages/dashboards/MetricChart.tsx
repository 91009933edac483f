import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { api, read, type Schemas } from "@/api/client";
import { MeasuredChart } from "@/charts/MeasuredChart";
import { figureText, FORMATS, groupName, metricOf, tracesOf } from "@/charts/metrics";
import { count, NONE, plural } from "@/lib/format";
import { DataTable } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import styles from "./charts.module.css";
import { BarList, Numbers } from "./Figures";
import { REFRESH_MS, type Chart } from "./saving";
import { useStep } from "./step";

interface Props {
  label: string;
  chart: Chart;
  /** The dashboard's filter and the chart's own. */
  where: string[];
}

/** Without groups there would be one bar, so its bars are over time. */
const isOverTime = ({ shape, by }: Chart) => shape === "line" || (shape === "bar" && !by);

export function MetricChart(props: Props) {
  const { chart, where } = props;
  const step = useStep(where, isOverTime(chart));
  const asked = read({ metric: chart.metric ?? "", by: chart.by ?? undefined, where, step });
  const query = api.useQuery("get", "/api/v1/measure", asked, {
    enabled: !isOverTime(chart) || !!step,
    refetchInterval: REFRESH_MS,
  });
  return (
    <Loaded query={isOverTime(chart) && !step ? { ...query, data: undefined } : query}>
      {(measured) => (
        <>
          <Shape {...props} measured={measured} now={query.dataUpdatedAt} />
          {measured.version && (
            <Text fz="xs" c="dimmed" mt={6}>
              Version {measured.version} of the score
            </Text>
          )}
        </>
      )}
    </Loaded>
  );
}

function Shape({ label, chart, where, measured, now }: Props & { measured: Schemas["Measured"]; now: number }) {
  const { metric, unit, is_sum, rows } = measured;
  if (rows.length === 0 && chart.shape === "number") {
    const text = is_sum ? FORMATS[unit](0) : NONE;
    return <Numbers figures={[{ label: "No traces with this metric", text, traces: tracesOf(metric, where) }]} />;
  }
  if (rows.length === 0) return <Text c="dimmed">No trace in this range and filter has this metric.</Text>;
  if (isOverTime(chart)) {
    const kind = chart.shape === "bar" ? "bars" : "lines";
    return (
      <MeasuredChart label={label} measured={measured} where={where} now={now} isGrouped={!!chart.by} kind={kind} />
    );
  }

  const figures = rows.map((row) => ({
    label: chart.by ? groupName(row.group) : "All",
    value: Number(row.value),
    text: figureText(row, unit),
    size: row.traces,
    traces: tracesOf(metric, [...where, ...row.filter]),
  }));
  if (chart.shape === "bar") return <BarList figures={figures} />;
  if (chart.shape === "number") {
    const sized = figures.map((figure) => ({ ...figure, label: `of ${plural(figure.size, "trace")}` }));
    return <Numbers figures={chart.by ? figures : sized} />;
  }
  type Row = (typeof figures)[number];
  const size = { title: "Traces", numeric: true, cell: ({ size }: Row) => count(size) };
  return (
    <div className={styles.scroll}>
      <DataTable
        label={`Rows of ${label}`}
        rows={figures}
        columns={[
          {
            title: chart.by ?? "Group",
            cell: ({ label, traces }) => (
              <Link to="/traces" search={traces}>
                {label}
              </Link>
            ),
          },
          { title: metricOf(metric).label, numeric: true, cell: ({ text }) => text },
          ...(metric === "traces" ? [] : [size]),
        ]}
      />
    </div>
  );
}
