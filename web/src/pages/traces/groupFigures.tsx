import type { Schemas } from "@/api/client";
import { count, NONE, percent, plural, title } from "@/lib/format";
import { listedName, unitOf } from "@/lib/scores";
import { Cost } from "@/ui/Cost";
import type { Column } from "@/ui/DataTable";
import { ScoreTag } from "@/ui/ScoreTag";

type Group = Schemas["Group"];

/** The columns for how many, how good and how dear each group's traces are, and the scores that have no column. */
export function groupFigures(groups: Group[], scores: Schemas["ScoreVersion"][], mostScores: number) {
  // A score that is only labels has no mean to show.
  const withMeans = new Set(groups.flatMap((group) => group.scores.filter(({ mean }) => mean != null).map(listedName)));
  const shown = scores.filter((version) => withMeans.has(listedName(version))).slice(0, mostScores);
  const traces: Column<Group> = {
    title: "Traces",
    numeric: true,
    sortBy: (group) => group.traces,
    cell: (group) => count(group.traces),
  };
  const quality: Column<Group>[] = [
    ...shown.map(scoreColumn),
    { title: "Success", minor: true, numeric: true, sortBy: (group) => group.success_rate, cell: success },
  ];
  const cost: Column<Group>[] = [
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
  return { traces, quality, cost, otherScores: scores.filter((version) => !shown.includes(version)).map(listedName) };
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
