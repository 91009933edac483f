import { Group } from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import { useParams } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { steady } from "@/api/hooks";
import { duration, moment, plural } from "@/lib/format";
import { useLimit } from "@/lib/useLimit";
import { TraceDrawer, TraceLink } from "@/pages/trace/TraceDrawer";
import { Markdown } from "@/text/Markdown";
import { Missing } from "@/text/Missing";
import { Plain } from "@/text/Plain";
import { Cost } from "@/ui/Cost";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { ScoreTags } from "@/ui/ScoreTag";
import { Tag } from "@/ui/Tag";
import styles from "./Session.module.css";
import { SessionScores } from "./SessionScores";
import { useExchange } from "./useExchange";

export default function Session() {
  const { id } = useParams({ from: "/sessions/$id" });
  return <Conversation key={id} id={id} />;
}

function Conversation({ id }: { id: string }) {
  const where = [`session_id=${id}`];
  const [limit, raiseLimit] = useLimit(200);
  const list = api.useQuery("get", "/api/v1/traces", read({ where, sort: "start_time", limit }), steady);
  const turns = list.data?.traces ?? [];
  const session = api
    .useQuery("get", "/api/v1/sessions", read({ where }))
    .data?.sessions.find((one) => one.session_id === id);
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
        {({ more }) => (
          <div className={styles.conversation}>
            <SessionScores id={id} values={session?.scores} />
            {turns.length === 0 && <Empty icon={SearchX} title="No trace has this session" />}
            <Missing state={turns[0]?.text} />
            <Paged items={turns} fetchMore={more ? raiseLimit : undefined}>
              {(turn) => <Turn key={turn.trace_id} turn={turn} />}
            </Paged>
          </div>
        )}
      </Loaded>
      <TraceDrawer ids={turns.map((turn) => turn.trace_id)} />
    </Page>
  );
}

function Turn({ turn }: { turn: Schemas["TraceSummary"] }) {
  // A list has only how each text begins, so a turn that comes into view fetches the rest.
  const { ref, entry } = useIntersection<HTMLElement>();
  const { question, answer, error } = useExchange(turn, !!entry?.isIntersecting);

  return (
    <article ref={ref} className={styles.turn}>
      <div className={styles.question}>
        <Plain text={question || turn.name} />
      </div>
      <div className={styles.answer}>{answer ? <Markdown text={answer} /> : <i className="muted">No text</i>}</div>
      <Group gap="4px 10px" fz="xs" c="dimmed" px={4}>
        <TraceLink id={turn.trace_id}>Open the trace</TraceLink>
        <span>{moment(turn.start_time)}</span>
        <span>{duration(turn.duration_ms)}</span>
        <Cost of={turn} />
        {turn.error && <Tag tone="bad">error</Tag>}
        <ScoreTags scores={turn.scores} />
        {error && (
          <Tag tone="warn" title={error.error}>
            the full text did not load
          </Tag>
        )}
      </Group>
    </article>
  );
}
