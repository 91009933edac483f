import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { IntervalBar } from "@/charts/Bars";
import type { Pair } from "@/filters/Cohorts";
import { count, money, percent, plural, shortId, title } from "@/lib/format";
import { Words } from "@/text/Words";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stats";
import { Tag } from "@/ui/Tag";

type Change = Schemas["CohortChange"];

const TONES = { appeared: "good", went: "bad", shifted: "accent" } as const;

function What({ change: { kind, name, value, text, words } }: { change: Change }) {
  const isHash = kind === "block" || kind === "document" || kind === "tool_schema";
  return (
    <>
      <span className={isHash ? undefined : "muted"}>{name}</span> {!isHash && <b>{value}</b>}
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

const COLUMNS: Column<Change>[] = [
  { title: "Kind", cell: ({ kind }) => title(kind) },
  { title: "What", wraps: true, cell: (change) => <What change={change} /> },
  {
    title: "Change",
    cell: ({ action, significant }) => (
      <Tag tone={significant ? TONES[action] : "plain"}>{significant ? action : `${action}, perhaps by chance`}</Tag>
    ),
  },
  { title: "Baseline", numeric: true, cell: (change) => percent(change.baseline_share) },
  { title: "Candidate", numeric: true, cell: (change) => percent(change.candidate_share) },
  {
    title: "95% interval",
    cell: ({ baseline_share, candidate_share, interval }) => (
      <div title={interval.map(percent).join(" to ")}>
        <IntervalBar value={candidate_share - baseline_share} interval={interval} reach={1} color="var(--violet)" />
      </div>
    ),
  },
  {
    title: "Example",
    cell: ({ example_trace_id: id }) => (
      <Link to="/traces/$id" params={{ id }} className="mono">
        {shortId(id)}
      </Link>
    ),
  },
];

export function CohortDiff({ pair }: { pair: Pair }) {
  const diff = api.useQuery("get", "/api/v1/diff", read(pair));
  const marginal = api.useQuery("get", "/api/v1/bill/marginal", read(pair)).data;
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
            <Stat label="Traces">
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
            {marginal && (
              <>
                <Stat label="Cost per trace" note={title(marginal.cost.status)}>
                  {money(marginal.cost.baseline.value)} → {money(marginal.cost.candidate.value)}
                </Stat>
                <Stat label="Success" note={marginal.summary}>
                  {[marginal.quality.baseline, marginal.quality.candidate]
                    .map(({ value }) => percent(Number(value ?? NaN)))
                    .join(" → ")}
                </Stat>
              </>
            )}
          </Stats>
          <Panel
            flush
            title="Changes"
            about={`as a share of each cohort’s traces${omitted > 0 ? `; ${count(omitted)} smaller ones are left out` : ""}`}
            actions={why}
          >
            <DataTable
              label="Changes"
              rows={changes}
              columns={COLUMNS}
              empty={<Empty icon={CircleCheck} title="Nothing differs" />}
            />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
