import { Link } from "@tanstack/react-router";
import { api, read, type Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";
import { count, NONE, percent, plural, title } from "@/lib/format";
import { listedName, unitOf } from "@/lib/scores";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { OtherScores } from "@/pages/scores/OtherScores";
import { Cost } from "@/ui/Cost";
import { DataTable, type Column } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { ScoreTag } from "@/ui/ScoreTag";
import { NoTraces } from "./NoTraces";

type Group = Schemas["Group"];

const MOST_SCORES = 3;

/** The traces of each value of a dimension: how many, how dear and how good. */
export function Groups({ by }: { by: string }) {
  const [view, change] = useView();
  const { search } = view;
  const query = api.useQuery("get", "/api/v1/groups", read({ by, where: useWhere(), search }));
  const { scores = [], groups = [] } = query.data ?? {};
  // A score that is only labels has no mean to show.
  const withMeans = new Set(groups.flatMap((group) => group.scores.filter(({ mean }) => mean != null).map(listedName)));
  const shown = scores.filter((version) => withMeans.has(listedName(version))).slice(0, MOST_SCORES);
  const others = scores.filter((version) => !shown.includes(version));

  const columns: Column<Group>[] = [
    {
      title: title(by.replace(/_id$/, "")),
      cell: ({ value }) => (
        <Link to="/traces" search={{ ...scopeOf(view, filterOn(by, value ?? "")), search }}>
          {value ?? <i>none</i>}
        </Link>
      ),
    },
    { title: "Traces", numeric: true, sortBy: (group) => group.traces, cell: (group) => count(group.traces) },
    ...shown.map(scoreColumn),
    { title: "Success", minor: true, numeric: true, sortBy: (group) => group.success_rate, cell: success },
    {
      title: "Cost per trace",
      minor: true,
      numeric: true,
      sortBy: ({ bill }) => bill?.cost_per_trace_usd,
      cell: ({ bill }) => <Cost of={bill ?? {}} figure={bill?.cost_per_trace_usd ?? null} />,
    },
    {
      title: "Cost",
      numeric: true,
      sortBy: ({ bill }) => bill?.cost_usd,
      cell: ({ bill }) => <Cost of={bill ?? {}} />,
    },
  ];

  return (
    <Loaded query={query}>
      {() => (
        <>
          <DataTable
            label={`Traces by ${by}`}
            rows={groups}
            columns={columns}
            empty={<NoTraces />}
            sort={view.sort}
            onSort={(sort) => change({ sort })}
          />
          <OtherScores names={others.map(listedName)} view={{ ...scopeOf(view), by }} />
        </>
      )}
    </Loaded>
  );
}

function scoreColumn(version: Schemas["ScoreVersion"], index: number): Column<Group> {
  const name = listedName(version);
  const scoreOf = (group: Group) => group.scores.find((score) => listedName(score) === name);
  return {
    title: title(name),
    numeric: true,
    minor: index > 0,
    sortBy: (group) => scoreOf(group)?.mean,
    cell(group) {
      const score = scoreOf(group);
      if (score?.mean == null) return NONE;
      return (
        <>
          <small className="muted" title={`${plural(score.traces, unitOf(score))} scored in ${version.version}`}>
            {count(score.traces)} scored{" "}
          </small>
          <ScoreTag bare name={version.name} value={score.mean} scale={version.scale} />
        </>
      );
    },
  };
}

function success({ success_rate, known_outcomes, traces }: Group) {
  if (success_rate == null) return <span title="No outcome is known">{NONE}</span>;
  if (known_outcomes >= traces) return percent(success_rate);
  return (
    <span title={`An estimate: the outcome is known for ${count(known_outcomes)} of ${plural(traces, "trace")}`}>
      <small className="muted">{count(known_outcomes)} known </small>~{percent(success_rate)}
    </span>
  );
}
