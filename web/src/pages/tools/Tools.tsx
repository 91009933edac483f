import { Link } from "@tanstack/react-router";
import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { api, read, type Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";
import { Scope } from "@/filters/Scope";
import { count, duration, percent } from "@/lib/format";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { Cost } from "@/ui/Cost";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Paths } from "./Paths";

type Row = Schemas["ToolRow"];

const FIGURES: Column<Row>[] = [
  { title: "Release", cell: (row) => row.release ?? <i>none</i> },
  {
    title: "Calls",
    numeric: true,
    sortBy: (row) => row.calls,
    cell: (row) => (
      <Example id={row.example} title="Open a trace that called it">
        {count(row.calls)}
      </Example>
    ),
  },
  { title: "Traces", numeric: true, minor: true, sortBy: (row) => row.traces, cell: (row) => count(row.traces) },
  {
    title: "Errors",
    numeric: true,
    sortBy: (row) => row.errors,
    cell: (row) => (
      <Example id={row.error_example} title="Open a trace in which it failed">
        <CallsWithShare calls={row.errors} of={row} />
      </Example>
    ),
  },
  {
    title: "Empty results",
    numeric: true,
    sortBy: (row) => row.empty_results,
    cell: (row) => (
      <Example id={row.empty_example} title="Open a trace in which it found nothing">
        <CallsWithShare calls={row.empty_results} of={row} />
      </Example>
    ),
  },
  { title: "p50", numeric: true, minor: true, sortBy: (row) => row.p50_ms, cell: (row) => duration(row.p50_ms) },
  { title: "p95", numeric: true, minor: true, sortBy: (row) => row.p95_ms, cell: (row) => duration(row.p95_ms) },
  { title: "Rounds", numeric: true, minor: true, sortBy: (row) => row.rounds, cell: (row) => count(row.rounds) },
  { title: "Cost of rounds", numeric: true, sortBy: (row) => row.cost_usd, cell: (row) => <Cost of={row} /> },
];

export default function Tools() {
  const [view, change] = useView();
  const query = api.useQuery("get", "/api/v1/tools", read({ where: useWhere() }));
  return (
    <Page title="Tools" about="How each of an agent’s tools does, and the paths that runs take through them">
      <Scope />
      <Panel flush title="Calls" about="A round is a call to a model that reads the tool’s result, or runs within it">
        <Loaded query={query}>
          {({ tools }) => (
            <DataTable
              label="Tools by release"
              rows={tools}
              columns={[{ title: "Tool", cell: (row) => <ToolName row={row} /> }, ...FIGURES]}
              empty={
                <Empty icon={Wrench} title="No tool was called">
                  Tools are read from their own spans, or from the tool calls in a model’s messages.
                </Empty>
              }
              sort={view.sort}
              onSort={(sort) => change({ sort })}
            />
          )}
        </Loaded>
      </Panel>
      {!!query.data?.tools.length && <Paths />}
    </Page>
  );
}

function ToolName({ row: { tool, release } }: { row: Row }) {
  const [view] = useView();
  return (
    <Link to="/traces" search={scopeOf(view, filterOn("tool", tool), filterOn("release", release ?? ""))}>
      {tool}
    </Link>
  );
}

function Example({ id, title, children }: { id?: string | null; title: string; children: ReactNode }) {
  if (!id) return children;
  return (
    <Link to="/traces/$id" params={{ id }} title={title}>
      {children}
    </Link>
  );
}

function CallsWithShare({ calls, of }: { calls: number; of: Row }) {
  return (
    <>
      {count(calls)}
      {calls > 0 && <small> ({percent(calls / of.calls)})</small>}
    </>
  );
}
