import { Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Gauge, TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { useBill, useScores } from "@/api/hooks";
import { DIMENSIONS } from "@/filters/dimensions";
import { Scope } from "@/filters/Scope";
import { count, NONE, percent, plural, score, title } from "@/lib/format";
import { sum } from "@/lib/lists";
import { listedName, SESSIONS_SUFFIX, unitOf, useScoreNames } from "@/lib/scores";
import { useView, useWhere, type View } from "@/lib/view";
import { Choice } from "@/ui/Choice";
import { Cost } from "@/ui/Cost";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { ScoreTag } from "@/ui/ScoreTag";
import { Stat, Stats } from "@/ui/Stats";
import { Notice } from "@/ui/Tag";
import { Distributions } from "./Distributions";
import { Reliability } from "./Reliability";

export default function Scores() {
  const [view, change] = useView();
  const where = useWhere();
  const list = useScores(undefined, where);
  const names = useScoreNames(list.data?.scores);
  const name = view.score ?? names[0];
  const by = view.by ?? "release";

  const actions = name && (
    <Group gap={8}>
      <Choice label="Score" data={names} value={name} onChange={(score) => change({ score })} />
      <Choice label="By" w={180} data={DIMENSIONS} value={by} onChange={(by) => change({ by })} />
    </Group>
  );

  return (
    <Page title="Quality" about="No mean mixes two versions of a rubric or a judge" actions={actions}>
      <Scope />
      <Loaded query={list}>
        {({ scores }) =>
          name ? (
            <Report scores={scores} names={names} name={name} by={by} />
          ) : (
            <Panel>
              <Empty icon={Gauge} title="No scores">
                Label a trace, send feedback, or{" "}
                <Link to="/settings" search={{ tab: "rubrics" }}>
                  set a judge
                </Link>
                .
              </Empty>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}

interface Props {
  scores: Schemas["ScoreSummary"][];
  names: string[];
  name: string;
  by: string;
}

function Report({ scores, names, name, by }: Props) {
  const where = useWhere();
  const bill = useBill([], where).data;
  const versions = scores.filter((one) => listedName(one) === name);
  const latest = versions.at(-1);
  // A filter may leave the chosen score with no summary.
  const ofSessions = latest?.of_sessions ?? name.endsWith(SESSIONS_SUFFIX);
  const unit = ofSessions ? "session" : "trace";
  const traceNames = names.filter((other) => scores.some((one) => !one.of_sessions && one.name === other));
  const coverage = (traces: number) => percent(bill?.total.traces ? traces / bill.total.traces : null);
  const setAside = sum(versions, (version) => version.set_aside);
  const labels = scores.filter((one) => one.source === "human" && one.of_sessions === ofSessions);
  const isLabelled = versions.some(({ source }) => source === "human" || source === "user");

  return (
    <>
      <Stats>
        <Stat label={title(name)} note={latest?.margin != null && `± ${score(latest.margin)}, at 95%`}>
          {score(latest?.mean)}
        </Stat>
        {ofSessions ? (
          <Stat label="Sessions scored" note="Each as a whole">
            {count(latest?.traces ?? 0)}
          </Stat>
        ) : (
          <Stat label="Coverage" note={`${count(latest?.traces ?? 0)} of ${count(bill?.total.traces)} traces`}>
            {coverage(latest?.traces ?? 0)}
          </Stat>
        )}
        <Stat
          label="Judge spend"
          note={bill && `${plural(bill.judges.calls, "call")} by tellwhy, ${count(bill.judges.failed_calls)} failed`}
        >
          <Cost of={bill?.judges ?? {}} />
        </Stat>
        <Stat label={`Human labels of ${unit}s`} note={`Press S on a ${unit} to add one`}>
          {count(sum(labels, (label) => label.traces))}
        </Stat>
      </Stats>
      {setAside > 0 && (
        <Notice tone="warn" icon={<TriangleAlert />}>
          Set aside as off its scale, and so in none of these figures: {plural(setAside, "value")} of {name}.
        </Notice>
      )}
      <div className="columns">
        <Distributions name={name} by={by} ofSessions={ofSessions} />
        {/* The server calibrates only the scores of traces. */}
        {!ofSessions && (
          <Reliability
            name={name}
            others={traceNames.filter((other) => other !== name)}
            hasTruth={isLabelled || (bill && !!bill.total.known_outcomes)}
          />
        )}
      </div>
      <Panel flush title="All scores">
        <DataTable
          label="Scores"
          rows={scores.toSorted((a, b) => names.indexOf(listedName(a)) - names.indexOf(listedName(b)))}
          columns={[
            {
              title: "Score",
              cell: (row) => (
                <Link to="." search={(view: View) => ({ ...view, score: listedName(row) })}>
                  {listedName(row)}
                </Link>
              ),
            },
            { title: "Version", wraps: true, cell: (row) => <span className="muted">{row.version}</span> },
            { title: "Source", minor: true, cell: (row) => row.source },
            { title: "Scored", minor: true, numeric: true, cell: (row) => plural(row.traces, unitOf(row)) },
            {
              title: "Coverage",
              minor: true,
              numeric: true,
              cell: (row) => (row.of_sessions ? NONE : coverage(row.traces)),
            },
            {
              title: "Set aside",
              minor: true,
              numeric: true,
              cell: (row) => row.set_aside > 0 && count(row.set_aside),
            },
            { title: "Mean", numeric: true, cell: (row) => <ScoreTag bare name={row.name} value={row.mean} /> },
            {
              title: "95% margin",
              minor: true,
              numeric: true,
              cell: (row) => row.margin != null && `± ${score(row.margin)}`,
            },
          ]}
        />
      </Panel>
    </>
  );
}
