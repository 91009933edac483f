import { Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { CircleCheck, TriangleAlert } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { count, percent, plural } from "@/lib/format";
import { CostDoubts } from "@/pages/bill/CostDoubts";
import { Unpriced } from "@/pages/bill/Unpriced";
import { NoTraces } from "@/pages/traces/NoTraces";
import { DataTable, type Column } from "@/ui/DataTable";
import { LeftOut } from "@/ui/LeftOut";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Notice, Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";

const LEVELS = ["logs only", "spans and tokens", "prompts", "judged and explained"];

// No column sorts: the server puts first what would help most.
const MISSING: Column<Schemas["Missing"]>[] = [
  {
    title: "Missing",
    cell: ({ name, level }) => (
      <>
        {name} <Tag>{level == null ? "optional" : `level ${level}`}</Tag>
      </>
    ),
  },
  { title: "Traces with it", minor: true, numeric: true, cell: ({ share }) => percent(share) },
  {
    title: "Add",
    wraps: true,
    cell: ({ add, note }) => (
      <>
        <WithCode text={add} />
        {note && (
          <Text c="var(--warn)" fz="xs">
            <WithCode text={note} />
          </Text>
        )}
      </>
    ),
  },
  { title: "To get", minor: true, wraps: true, cell: ({ unlocks }) => unlocks },
];

export function Doctor() {
  return (
    <Loaded query={api.useQuery("get", "/api/v1/doctor", read({}))}>
      {({ services, unpriced, older_traces }) => (
        <>
          {services.length === 0 && <NoTraces />}
          {services.map((grade, index) => (
            <Grade key={index} grade={grade} />
          ))}
          {older_traces > 0 && (
            <LeftOut>
              Each service is graded on its latest traces, which leaves out {plural(older_traces, "older one")}.
            </LeftOut>
          )}
          <Unpriced models={unpriced} />
        </>
      )}
    </Loaded>
  );
}

function Grade({ grade }: { grade: Schemas["ServiceGrade"] }) {
  const { service, level = 0, traces = 0, spans = 0, orphan_spans = 0, missing = [], problems = [] } = grade;
  const { chat_calls = 0, replayable_calls = 0 } = grade;
  const about = [
    plural(traces, "trace"),
    plural(spans, "span"),
    orphan_spans > 0 && `${orphan_spans} without their parent`,
    chat_calls > 0 && `${count(replayable_calls)} of ${plural(chat_calls, "chat call")} can be replayed`,
  ];
  const tag = (
    <Tag tone={level === 3 ? "good" : "warn"}>
      Level {level} of 3: {LEVELS[level]}
    </Tag>
  );
  return (
    <Panel title={service ?? "No service name"} about={about.filter(Boolean).join(" · ")} actions={tag}>
      <Stack gap={8}>
        {problems.map(({ problem, spans, example_trace_id: id }) => (
          <Notice key={problem} tone="warn" icon={<TriangleAlert />}>
            <WithCode text={problem} /> ({plural(spans, "span")}).{" "}
            <Link to="/traces/$id" params={{ id }} style={{ textDecoration: "underline" }}>
              An example
            </Link>
          </Notice>
        ))}
        <CostDoubts of={grade} />
        <DataTable
          label={`What ${service} lacks`}
          rows={missing}
          columns={MISSING}
          empty={<Notice icon={<CircleCheck />}>It sends all that tellwhy can use.</Notice>}
        />
      </Stack>
    </Panel>
  );
}
