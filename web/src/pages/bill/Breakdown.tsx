import { Box, Button, Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Download } from "lucide-react";
import type { Schemas } from "@/api/client";
import { groupOf, useBill } from "@/api/hooks";
import { Legend, StackedBar, type Part } from "@/charts/Bars";
import { SOURCES } from "@/charts/colors";
import { filterOn } from "@/filters/conditions";
import { groupTitle, SEVERAL_TAGS } from "@/filters/dimensions";
import { GroupChoice } from "@/filters/GroupChoice";
import { marked } from "@/lib/doubts";
import { downloadCsv } from "@/lib/download";
import { count, money, percent } from "@/lib/format";
import { greatest, unique } from "@/lib/lists";
import { scopeOf, useView } from "@/lib/view";
import { Cost } from "@/ui/Cost";
import { DataTable, type Column } from "@/ui/DataTable";
import { LeftOut } from "@/ui/LeftOut";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { InferredSources } from "./InferredSources";

type Row = Schemas["BillRow"];

/** No filter finds the traces of these groups. */
const UNLINKED = ["wasted", "hour"];
const OF_BILLS = ["model", "provider", "tool", "agent", "outcome", "retrieval_depth", "reranked", "turns", ...UNLINKED];
const TOPIC_ID = "topic_id";

/** A row of a bill by source, as a part of a bar. */
export const partOf = (row: Row): Part => ({
  ...SOURCES[(groupOf(row, "source") ?? "unknown") as Schemas["Source"]],
  value: Number(row.cost_usd),
  text: marked(money(row.cost_usd), row),
});

/** The filters that find a row's traces, if any do. */
function filtersOf(row: Row, by: string[]) {
  // The calls that no tool caused are also in the traces that use tools.
  if (by.some((name) => UNLINKED.includes(name) || (name === "tool" && groupOf(row, name) === null))) return undefined;
  return by
    .filter((name) => name !== "topic")
    .map((name) => filterOn(name === TOPIC_ID ? "topic" : name, groupOf(row, name) ?? ""));
}

export function Breakdown({ where }: { where: string[] }) {
  const [view, change] = useView();
  const first = view.by ?? "feature";
  const wanted = unique([first, view.then ?? first]);
  // A topic's own name is made of words from the traces in view, so a link that narrows them needs its id.
  const asked = wanted.includes("topic") ? unique([...wanted, TOPIC_ID]) : wanted;
  const bill = useBill(asked, where);
  const sourceBill = useBill([...asked, "source"], where).data;
  const sources = sourceBill?.rows ?? [];

  const { by = wanted, rows = [], total_usd } = bill.data ?? {};
  const keyOf = (row: Row) => JSON.stringify(by.map((name) => groupOf(row, name)));
  const bySource = Map.groupBy(sources, keyOf);
  const order = Object.values(SOURCES).map(({ label }) => label);
  const partsOf = (row: Row) =>
    (bySource.get(keyOf(row)) ?? []).map(partOf).sort((a, b) => order.indexOf(a.label) - order.indexOf(b.label));
  const dearest = greatest(rows, (row) => row.cost_usd);

  const group = (name: string): Column<Row> => ({
    title: groupTitle(name),
    cell(row) {
      const value = groupOf(row, name) ?? <i>none</i>;
      const filters = filtersOf(row, by);
      if (!filters) return value;
      return (
        <Link to="/traces" search={{ ...scopeOf(view, ...filters), sort: "-cost_usd" }}>
          {value}
        </Link>
      );
    },
  });
  const amount = (title: string, of: (row: Row) => string | number | null | undefined): Column<Row> => ({
    title,
    numeric: true,
    sortBy: of,
    cell: (row) => <Cost of={row} figure={of(row) ?? null} />,
  });
  const columns: Column<Row>[] = [
    ...by.filter((name) => name !== TOPIC_ID).map(group),
    {
      title: "By source",
      minor: true,
      width: "28%",
      cell: (row) => <StackedBar parts={partsOf(row)} whole={dearest} height={10} />,
    },
    {
      title: "Cost",
      numeric: true,
      sortBy: (row) => row.cost_usd,
      cell: (row) => (
        <b>
          <Cost of={row} />
        </b>
      ),
    },
    { title: "Share", numeric: true, cell: (row) => percent(Number(row.cost_usd ?? NaN) / Number(total_usd)) },
    { title: "Traces", numeric: true, sortBy: (row) => row.traces, cell: (row) => count(row.traces) },
    amount("Cost per trace", (row) => row.cost_per_trace_usd),
    amount("Cost per success", (row) => row.cost_per_outcome_usd),
    { title: "Wasted", numeric: true, sortBy: (row) => row.wasted_usd, cell: (row) => money(row.wasted_usd) },
  ];

  const actions = (
    <Group gap={8}>
      <GroupChoice label="By" more={OF_BILLS} value={first} onChange={(by) => change({ by })} />
      <GroupChoice
        label="Then by"
        placeholder="nothing"
        clearable
        more={OF_BILLS}
        value={view.then}
        onChange={(then) => change({ then })}
      />
      <Button
        variant="default"
        size="xs"
        leftSection={<Download />}
        onClick={() => downloadCsv("bill", unique(rows.flatMap(Object.keys)), rows)}
      >
        CSV
      </Button>
    </Group>
  );

  return (
    <Panel flush title="Breakdown" actions={actions}>
      <Loaded query={bill}>
        {() => (
          <DataTable
            label="Cost by group"
            rows={rows}
            columns={columns}
            sort={view.sort}
            onSort={(sort) => change({ sort })}
          />
        )}
      </Loaded>
      <Box px={14} pt={4} pb={12}>
        <Legend
          parts={Object.values(SOURCES).filter(({ label }) => sources.some((row) => partOf(row).label === label))}
        />
      </Box>
      {by.includes("tag") && <LeftOut>{SEVERAL_TAGS}</LeftOut>}
      <InferredSources bill={sourceBill} />
    </Panel>
  );
}
