import { Code, Stack } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { CircleCheck, TriangleAlert } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { percent, plural } from "@/lib/format";
import { Unpriced } from "@/pages/bill/Unpriced";
import { NoTraces } from "@/pages/traces/NoTraces";
import { DataTable, type Column } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Notice, Tag } from "@/ui/Tag";

const LEVELS = ["logs only", "spans and tokens", "hashes and a truncation plan", "judged and explained"];

const withCode = (text: string) =>
  text.split("`").map((part, index) => (index % 2 ? <Code key={index}>{part}</Code> : part));

const MISSING: Column<Schemas["Missing"]>[] = [
  {
    title: "Missing",
    cell: ({ name, level }) => (
      <>
        {name} {level != null && <Tag>level {level}</Tag>}
      </>
    ),
  },
  { title: "Traces with it", minor: true, numeric: true, cell: ({ share }) => percent(share) },
  { title: "Add", wraps: true, cell: ({ add }) => withCode(add) },
  { title: "To get", minor: true, wraps: true, cell: ({ unlocks }) => unlocks },
];

export function Doctor() {
  return (
    <Loaded query={api.useQuery("get", "/api/v1/doctor", read({}))}>
      {({ services, unpriced }) => (
        <>
          {services.length === 0 && <NoTraces />}
          {services.map((grade, index) => (
            <Grade key={index} grade={grade} />
          ))}
          <Unpriced models={unpriced} />
        </>
      )}
    </Loaded>
  );
}

function Grade({ grade }: { grade: Schemas["ServiceGrade"] }) {
  const { service, level = 0, traces = 0, spans = 0, orphan_spans = 0, missing = [], problems = [] } = grade;
  const about = [
    plural(traces, "trace"),
    plural(spans, "span"),
    orphan_spans > 0 && `${orphan_spans} without their parent`,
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
            {withCode(problem)} ({plural(spans, "span")}).{" "}
            <Link to="/traces/$id" params={{ id }} style={{ textDecoration: "underline" }}>
              An example
            </Link>
          </Notice>
        ))}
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
