import { Button, Group } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { memo } from "react";
import { api, read, type Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";
import { count, duration, moment, plural } from "@/lib/format";
import { sum } from "@/lib/lists";
import { NoText } from "@/pages/trace/Message";
import { TraceDrawer, TraceLink } from "@/pages/trace/TraceDrawer";
import { fetchWhole } from "@/pages/traces/wholeTraces";
import { Markdown } from "@/text/Markdown";
import { Missing } from "@/text/Missing";
import { Plain } from "@/text/Plain";
import { Cost } from "@/ui/Cost";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { ScoreTags } from "@/ui/ScoreTag";
import { Tag } from "@/ui/Tag";
import styles from "./Session.module.css";
import { SessionScores } from "./SessionScores";

const FIRST_TURNS = 100;
const MORE_TURNS = 500;

export default function Session() {
  const { id } = useParams({ from: "/sessions/$id" });
  return <Conversation key={id} id={id} />;
}

function Conversation({ id }: { id: string }) {
  const where = [filterOn("session_id", id)];
  const list = useInfiniteQuery({
    queryKey: ["get", "/api/v1/traces", "turns", id],
    queryFn: ({ pageParam: offset }) =>
      fetchWhole({ where, sort: "start_time" }, offset, offset === 0 ? FIRST_TURNS : MORE_TURNS),
    initialPageParam: 0,
    getNextPageParam: (last, pages) => (last.more ? sum(pages, ({ traces }) => traces.length) : null),
  });
  // A turn that arrives late pushes others on to the next page, where they come again.
  const all = list.data?.pages.flatMap(({ traces }) => traces) ?? [];
  const turns = [...new Map(all.map((turn) => [turn.trace_id, turn])).values()];
  const session = api
    .useQuery("get", "/api/v1/sessions", read({ where }))
    .data?.sessions.find((one) => one.session_id === id);
  const left = (session?.traces ?? 0) - turns.length;
  const about = session && (
    <>
      {[session.user_id, plural(session.traces, "turn")].filter(Boolean).join(" · ")} · <Cost of={session} />
    </>
  );

  return (
    <Page
      title={id}
      about={about}
      actions={
        <LinkButton to="/traces" search={{ where }}>
          As a table
        </LinkButton>
      }
    >
      <Loaded query={list}>
        {() => (
          <div className={styles.conversation}>
            <SessionScores id={id} values={session?.scores} />
            {turns.length === 0 && <Empty icon={SearchX} title="No trace has this session" />}
            <Missing state={turns[0]?.text} />
            {turns.map((turn) => (
              <Turn key={turn.trace_id} turn={turn} />
            ))}
            {list.hasNextPage && (
              <Button
                variant="subtle"
                size="xs"
                loading={list.isFetchingNextPage}
                onClick={() => void list.fetchNextPage()}
              >
                Show more{left > 0 && ` (${count(left)} left)`}
              </Button>
            )}
          </div>
        )}
      </Loaded>
      <TraceDrawer ids={turns.map((turn) => turn.trace_id)} />
    </Page>
  );
}

const Turn = memo(function Turn({ turn }: { turn: Schemas["TraceSummary"] }) {
  const { question, answer } = turn;
  return (
    <article className={styles.turn}>
      <div className={styles.question}>{question ? <Plain text={question} /> : <NoText />}</div>
      <div className={styles.answer}>{answer ? <Markdown text={answer} /> : <NoText />}</div>
      <Group gap="4px 10px" fz="xs" c="dimmed" px={4}>
        <TraceLink id={turn.trace_id}>Open the trace</TraceLink>
        {!question && <span>{turn.name}</span>}
        <span>{moment(turn.start_time)}</span>
        <span>{duration(turn.duration_ms)}</span>
        <Cost of={turn} />
        {turn.error && <Tag tone="bad">error</Tag>}
        <ScoreTags scores={turn.scores} />
      </Group>
    </article>
  );
});
