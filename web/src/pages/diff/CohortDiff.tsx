import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import { api, read } from "@/api/client";
import { IntervalBar } from "@/charts/Bars";
import type { Pair } from "@/filters/Cohorts";
import { count, percent, plural, shortId, title } from "@/lib/format";
import { sampleNote } from "@/lib/sample";
import { Words } from "@/text/Words";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stats";
import { Tag } from "@/ui/Tag";
import { CohortFigures } from "./CohortFigures";
import { isText, successions, type Succession } from "./succession";

const TONES = { appeared: "good", went: "bad", shifted: "accent" } as const;

function What({ change }: { change: Succession }) {
  const { kind, value, text, words, former } = change;
  const name = kind === "block" && change.name === "instructions" ? "fixed text of the user’s message" : change.name;
  const isHash = isText(change);
  return (
    <>
      <span className={isHash ? undefined : "muted"}>{name}</span>{" "}
      {!isHash && <b>{former ? `${former.value} → ${value}` : value}</b>}
      {words?.length ? (
        <Words words={words} />
      ) : (
        text && (
          <Text c="dimmed" lineClamp={2}>
            {text.slice(0, 600)}
          </Text>
        )
      )}
    </>
  );
}

const COLUMNS: Column<Succession>[] = [
  { title: "Kind", minor: true, cell: ({ kind }) => title(kind) },
  { title: "What", wraps: true, cell: (change) => <What change={change} /> },
  {
    title: "Change",
    minor: true,
    cell: ({ action, significant }) => (
      <Tag tone={significant ? TONES[action] : "plain"}>{significant ? action : `${action}, perhaps by chance`}</Tag>
    ),
  },
  { title: "Baseline", numeric: true, cell: (change) => percent(change.baseline_share) },
  { title: "Candidate", numeric: true, cell: (change) => percent(change.candidate_share) },
  {
    title: "95% interval",
    minor: true,
    cell: ({ baseline_share, candidate_share, interval }) => (
      <div title={interval.map(percent).join(" to ")}>
        <IntervalBar value={candidate_share - baseline_share} interval={interval} reach={1} color="var(--violet)" />
      </div>
    ),
  },
  {
    title: "Example",
    minor: true,
    cell: ({ example_trace_id: id }) => (
      <Link to="/traces/$id" params={{ id }} className="mono">
        {shortId(id)}
      </Link>
    ),
  },
];

export function CohortDiff({ pair }: { pair: Pair }) {
  const diff = api.useQuery("get", "/api/v1/diff", read(pair));
  const why = (
    <LinkButton to="/diagnose" search={pair} variant="filled">
      Which of these mattered?
    </LinkButton>
  );

  return (
    <Loaded query={diff}>
      {({ baseline, candidate, matched, changes, omitted }) => (
        <>
          <Stats>
            <Stat
              label="Traces"
              note={sampleNote([baseline.traces, candidate.traces], [baseline.all_traces, candidate.all_traces])}
            >
              {count(baseline.traces)} → {count(candidate.traces)}
            </Stat>
            {matched && (
              <Stat
                label="Blocks that differ, for the same question"
                note={`${plural(matched.pairs, "pair")}; usually ${percent(matched.baseline_mean)}`}
              >
                {percent(matched.mean)}
              </Stat>
            )}
            <CohortFigures pair={pair} />
          </Stats>
          <Panel
            flush
            title="Changes"
            about={`as a share of each cohort’s traces${omitted > 0 ? `; ${count(omitted)} smaller ones are left out` : ""}`}
            actions={why}
          >
            <DataTable
              label="Changes"
              rows={successions(changes)}
              columns={COLUMNS}
              empty={<Empty icon={CircleCheck} title="Nothing differs" />}
            />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
