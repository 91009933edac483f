import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { costPerTrace, groupOf, useBill, useScores } from "@/api/hooks";
import { count, NONE, percent, title } from "@/lib/format";
import { listedName, useScoreNames } from "@/lib/scores";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { OtherScores } from "@/pages/scores/OtherScores";
import { Cost } from "@/ui/Cost";
import { DataTable, type Column } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { ScoreTag } from "@/ui/ScoreTag";
import { NoTraces } from "./NoTraces";

type Row = Schemas["BillRow"];

const MOST_SCORES = 3;

/** The traces of each value of a dimension: how many, how dear and how good. */
export function Groups({ by }: { by: string }) {
  const [view, change] = useView();
  const where = useWhere();
  const bill = useBill([by], where);
  const scores = useScores(by, where).data?.scores ?? [];
  const names = useScoreNames(scores);

  const scoreColumn = (name: string, index: number): Column<Row> => {
    // No mean mixes versions, so a column is of one: the last that is listed.
    const latest = scores.findLast((score) => listedName(score) === name);
    const listed = scores.filter((score) => listedName(score) === name && score.version === latest?.version);
    const means = new Map(listed.map(({ group, mean }) => [group ?? null, mean]));
    const mean = (row: Row) => means.get(groupOf(row, by));
    const cell = (row: Row) =>
      mean(row) == null ? NONE : <ScoreTag bare name={latest?.name ?? name} value={mean(row)} />;
    return { title: title(name), numeric: true, minor: index > 0, sortBy: mean, cell };
  };
  const success = (row: Row) => (row.known_outcomes && row.traces ? (row.successes ?? 0) / row.traces : null);

  const columns: Column<Row>[] = [
    {
      title: title(by.replace(/_id$/, "")),
      cell: (row) => (
        <Link to="/traces" search={scopeOf(view, `${by}=${groupOf(row, by) ?? ""}`)}>
          {groupOf(row, by) ?? <i>none</i>}
        </Link>
      ),
    },
    { title: "Traces", numeric: true, sortBy: (row) => row.traces, cell: (row) => count(row.traces) },
    ...names.slice(0, MOST_SCORES).map(scoreColumn),
    { title: "Success", minor: true, numeric: true, sortBy: success, cell: (row) => percent(success(row)) },
    {
      title: "Cost per trace",
      minor: true,
      numeric: true,
      sortBy: costPerTrace,
      cell: (row) => <Cost of={row} figure={costPerTrace(row)} />,
    },
    { title: "Cost", numeric: true, sortBy: (row) => row.cost_usd, cell: (row) => <Cost of={row} /> },
  ];

  return (
    <Loaded query={bill}>
      {({ rows }) => (
        <>
          <DataTable
            label={`Traces by ${by}`}
            rows={rows}
            columns={columns}
            empty={<NoTraces />}
            sort={view.sort}
            onSort={(sort) => change({ sort })}
          />
          <OtherScores names={names.slice(MOST_SCORES)} view={{ ...scopeOf(view), by }} />
        </>
      )}
    </Loaded>
  );
}
