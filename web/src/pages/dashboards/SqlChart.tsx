import { Stack, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { api, read, type Schemas } from "@/api/client";
import { Legend } from "@/charts/Bars";
import { MOST_LINES, seriesColor } from "@/charts/colors";
import { viewOf } from "@/charts/metrics";
import { StepChart } from "@/charts/StepChart";
import { filterOn } from "@/filters/conditions";
import { compact, count, money, moment, NONE, plain, shortened } from "@/lib/format";
import { unique } from "@/lib/lists";
import { dateOf } from "@/lib/period";
import { isNumber, Rows } from "@/pages/sql/Rows";
import { Loaded } from "@/ui/Loaded";
import styles from "./charts.module.css";
import { BarList, Numbers } from "./Figures";
import { REFRESH_MS, type Chart } from "./saving";

interface Props {
  label: string;
  chart: Chart;
  /** The dashboard's filter and the chart's own. */
  where: string[];
}

type Result = Schemas["SqlRows"];
type Row = Result["rows"][number];

const MOST_ROWS = 1000;

export function SqlChart(props: Props) {
  const body = { sql: props.chart.sql ?? "", where: props.where, limit: MOST_ROWS };
  return (
    <Loaded query={api.useQuery("post", "/api/v1/sql", { ...read({}), body }, { refetchInterval: REFRESH_MS })}>
      {(result) => (
        <>
          <Shape {...props} result={result} />
          {result.truncated && (
            <Text fz="xs" c="dimmed" mt={6}>
              Only the first {count(MOST_ROWS)} rows were read.
            </Text>
          )}
        </>
      )}
    </Loaded>
  );
}

/** A decimal, such as a cost, comes as a string. */
const isFigure = (value: unknown) => isNumber(value) || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value));

const digits = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

function textOf(column: string, value: unknown) {
  if (value == null) return NONE;
  if (column.endsWith("_usd") && isFigure(value)) return money(Number(value));
  // A string may only look like a number, as the release 1.10 does.
  return typeof value === "number" ? digits.format(value) : shortened(plain(value), 200);
}

const labelOf = (value: unknown) => (value == null ? "(none)" : shortened(plain(value), 200));

function Shape({ label, chart, where, result }: Props & { result: Result }) {
  const { columns, rows } = result;
  const [firstRow] = rows;
  if (!firstRow) return <Text c="dimmed">The query gives no rows for this range and filter.</Text>;
  const tracesOf = ({ trace_id }: Row) =>
    viewOf(typeof trace_id === "string" ? [filterOn("trace_id", trace_id)] : where);

  if (chart.shape === "number") {
    const each = columns.map((name) => ({
      label: name,
      text: textOf(name, firstRow[name]),
      traces: tracesOf(firstRow),
    }));
    return (
      <>
        <Numbers figures={each} />
        {rows.length > 1 && (
          <Text fz="xs" c="dimmed">
            The first of {count(rows.length)} rows
          </Text>
        )}
      </>
    );
  }

  const [first = "", ...others] = columns;
  // Figures follow what they are grouped by, so strings of digits before the last column are names, unless they are costs.
  const numeric = others.filter((name) => {
    const fits = name.endsWith("_usd") || name === others.at(-1) ? isFigure : isNumber;
    return rows.every((row) => row[name] == null || fits(row[name]));
  });
  const [figure] = numeric;
  if (chart.shape === "table" || !figure) {
    return (
      <div className={styles.scroll}>
        {chart.shape !== "table" && <Text c="dimmed">To be drawn, a query needs numbers after its first column.</Text>}
        <Rows label={`Rows of ${label}`} result={result} />
      </div>
    );
  }

  const naming = others.filter((name) => !numeric.includes(name));
  if (chart.shape === "line")
    return <Lines label={label} rows={rows} where={where} axis={first} naming={naming} numeric={numeric} />;
  const figures = rows.map((row) => ({
    label: [first, ...naming].map((name) => labelOf(row[name])).join(" · "),
    value: Number(row[figure] ?? 0),
    text: textOf(figure, row[figure]),
    traces: tracesOf(row),
  }));
  return <BarList figures={figures} />;
}

interface LinesProps extends Omit<Props, "chart"> {
  rows: Row[];
  /** The column along the bottom, those that say which line a row is on, and those with figures. */
  axis: string;
  naming: string[];
  numeric: string[];
}

function Lines({ label, rows, where, axis, naming, numeric }: LinesProps) {
  const navigate = useNavigate();
  const places = unique(rows.map((row) => labelOf(row[axis])));
  const isTime = places.every((place) => dateOf(place) !== undefined);
  // A query with GROUP BY and no ORDER BY gives its times in any order.
  if (isTime) places.sort((a, b) => (dateOf(a) ?? 0) - (dateOf(b) ?? 0));
  const steps = places.map((place) => ({
    title: place,
    tick: isTime && place.includes(":") ? moment(dateOf(place) ?? 0) : shortened(place, 16),
  }));

  const groups = Map.groupBy(rows, (row) => naming.map((name) => labelOf(row[name])).join(" · "));
  const lines = [...groups].flatMap(([group, rows]) => numeric.map((column) => ({ group, rows, column })));
  const plots = lines.slice(0, MOST_LINES).map(({ group, rows, column }, index) => {
    const byPlace = new Map(rows.map((row) => [labelOf(row[axis]), row[column]]));
    return {
      label: group && numeric.length === 1 ? group : `${group} ${column}`.trim(),
      color: seriesColor(index),
      figures: places.map((place) => {
        const value = byPlace.get(place);
        return value == null ? null : { value: Number(value), text: textOf(column, value) };
      }),
    };
  });
  const hasRepeats = [...groups.values()].some(
    (rows) => unique(rows.map((row) => labelOf(row[axis]))).length < rows.length,
  );
  const plainly = (value: number) => (Math.abs(value) < 1000 ? digits.format(value) : compact(value));

  return (
    <Stack gap={6}>
      <StepChart
        label={label}
        steps={steps}
        plots={plots}
        kind="lines"
        format={numeric.every((name) => name.endsWith("_usd")) ? money : plainly}
        onOpen={() => void navigate({ to: "/traces", search: viewOf(where) })}
      />
      <Legend parts={plots} />
      <Text fz="xs" c="dimmed">
        {lines.length > plots.length && `Only ${plots.length} of ${count(lines.length)} lines are drawn. `}
        {hasRepeats && `Of rows with the same ${axis}, only the last is drawn.`}
      </Text>
    </Stack>
  );
}
