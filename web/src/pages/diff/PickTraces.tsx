import { Box, Group, Text, TextInput } from "@mantine/core";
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
import { SearchNotes } from "@/pages/traces/SearchNotes";
import { Found } from "@/text/Found";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { ScoreTags } from "@/ui/ScoreTag";
import { SideCard } from "./SideCard";

/** First the candidate is chosen and then its baseline, for which the same question is the best start. */
export function PickTraces() {
  const [{ trace: candidate }] = useView();
  // A line with only `…` stands for a document that was left out, and no text has that.
  const question = useSummary(candidate)?.question?.split("\n…\n").at(-1)?.replace(/…$/, "").replace(/\s+/g, " ");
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
  // Digits such as 2024 may be the start of an id, or text. The id wins if a trace has it.
  const digits = /^([\da-f]{4,32})(?:…|\.{3})?$/i.exec(wanted)?.[1];
  const byId = { where: [`trace_id=${digits}`] };
  const withId = api.useQuery("get", "/api/v1/traces", read({ ...byId, limit: 0 }), { enabled: !!digits });
  const isId = !!digits && (!maySearch || !!withId.data?.more);
  const query = isId ? byId : { search: wanted || undefined };
  const [limit, raiseLimit] = useLimit(100);
  const list = api.useQuery("get", "/api/v1/traces", read({ ...query, limit }), {
    ...steadyWithin(query),
    enabled: !withId.isLoading,
  });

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
      placeholder={maySearch ? "Its text, or the start of its id" : "The start of its id"}
      leftSection={<Search />}
      value={typed}
      onChange={({ target }) => setTyped(target.value)}
    />
  );

  return (
    <Panel flush title={candidate ? "Choose its baseline" : "Choose the trace to explain"} actions={search}>
      <SearchNotes pages={[list.data]} />
      <Loaded query={list}>
        {({ traces, more }) => (
          <DataTable
            label="Traces"
            rows={traces.filter((trace) => trace.trace_id !== candidate)}
            fetchMore={more ? raiseLimit : undefined}
            empty={<Empty title="No other trace has that text or id" />}
            columns={[
              {
                title: "Question and answer",
                wraps: true,
                cell: (trace) => (
                  <>
                    <Text component="div" lineClamp={2}>
                      {link(trace)}
                    </Text>
                    <Text c="dimmed" lineClamp={1}>
                      {trace.answer}
                    </Text>
                    {/* In a table, only a grid keeps one long line from widening its column. */}
                    <Box display="grid">{trace.found && <Found found={trace.found} />}</Box>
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
