import { Group, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Link } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { useState } from "react";
import { api, read, type Schemas } from "@/api/client";
import { steadyWithin, useMayReadText } from "@/api/hooks";
import { moment, shortId } from "@/lib/format";
import { useLimit } from "@/lib/useLimit";
import { useView } from "@/lib/view";
import { useSummary } from "@/pages/trace/useTrace";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { ScoreTags } from "@/ui/ScoreTag";
import { SkippedText } from "@/ui/SkippedText";
import { SideCard } from "./SideCard";

/** First the candidate is chosen and then its baseline, for which the same question is the best start. */
export function PickTraces() {
  const [{ trace: candidate }] = useView();
  const question = useSummary(candidate)?.question?.replace(/…$/, "");
  return (
    <>
      {candidate && <SideCard name="Candidate" id={candidate} />}
      <Choices key={`${candidate} ${question}`} candidate={candidate} start={question ?? ""} />
    </>
  );
}

function Choices({ candidate, start }: { candidate?: string; start: string }) {
  const [typed, setTyped] = useState(start);
  const [wanted] = useDebouncedValue(typed.trim(), 300);
  const maySearch = useMayReadText();
  const query = /^[\da-f]{32}$/.test(wanted) ? { where: [`trace_id=${wanted}`] } : { search: wanted || undefined };
  const [limit, raiseLimit] = useLimit(100);
  const list = api.useQuery("get", "/api/v1/traces", read({ ...query, limit }), steadyWithin(query));

  const link = ({ trace_id: id, question, name }: Schemas["TraceSummary"]) =>
    candidate ? (
      <Link to="/diff/$baseline/$candidate" params={{ baseline: id, candidate }}>
        {question || name || shortId(id)}
      </Link>
    ) : (
      <Link to="/diff" search={{ tab: "traces", trace: id }}>
        {question || name || shortId(id)}
      </Link>
    );
  const search = (
    <TextInput
      size="xs"
      w={320}
      aria-label="Find a trace"
      placeholder={maySearch ? "Its text, or its whole id" : "Its whole id"}
      leftSection={<Search />}
      value={typed}
      onChange={({ target }) => setTyped(target.value)}
    />
  );

  return (
    <Panel flush title={candidate ? "Choose its baseline" : "Choose the trace to explain"} actions={search}>
      {list.data?.skipped_damaged_text && <SkippedText />}
      <Loaded query={list}>
        {({ traces, more }) => (
          <DataTable
            label="Traces"
            rows={traces.filter((trace) => trace.trace_id !== candidate)}
            fetchMore={more ? raiseLimit : undefined}
            empty={<Empty title="No other trace has that text" />}
            columns={[
              {
                title: "Question and answer",
                wraps: true,
                cell: (trace) => (
                  <>
                    <div>{link(trace)}</div>
                    <Text c="dimmed" lineClamp={1}>
                      {trace.answer}
                    </Text>
                  </>
                ),
              },
              {
                title: "Scores",
                minor: true,
                cell: (trace) => (
                  <Group gap={4} wrap="nowrap">
                    <ScoreTags scores={trace.scores} most={2} />
                  </Group>
                ),
              },
              { title: "Release", cell: (trace) => trace.release },
              { title: "Time", cell: (trace) => moment(trace.start_time) },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
