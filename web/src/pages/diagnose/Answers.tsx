import { Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { shortId } from "@/lib/format";
import { TextGone } from "@/text/Missing";
import { Plain } from "@/text/Plain";
import { AnswerCard } from "@/ui/AnswerCard";
import { LinkButton } from "@/ui/LinkButton";
import { Panel } from "@/ui/Panel";
import { ScoreTags } from "@/ui/ScoreTag";

export function TypicalAnswers({ pair: { baseline, candidate, same_question } }: { pair: Schemas["AnswerPair"] }) {
  const compare = (
    <LinkButton to="/diff/$baseline/$candidate" params={{ baseline: baseline.trace_id, candidate: candidate.trace_id }}>
      Compare the two
    </LinkButton>
  );
  return (
    <Panel
      title="Typical answers"
      about={same_question ? "to the same question" : "one of each cohort"}
      actions={compare}
    >
      <div className="columns">
        <Answer label="Baseline" shown={baseline} />
        <Answer label="Candidate" shown={candidate} />
      </div>
    </Panel>
  );
}

/** The summary says that an answer became commoner, but not what it is. */
export function CommonAnswers({ shifts }: { shifts: Schemas["BehaviourShift"][] }) {
  const examples = shifts.flatMap(({ example, summary }) => (example ? [{ example, summary }] : []));
  if (examples.length === 0) return null;
  return (
    <Panel title={examples.length === 1 ? "A common answer now" : "Common answers now"}>
      <Stack gap="sm">
        {examples.map(({ example, summary }) => (
          <Answer key={example.trace_id} label={summary} shown={example} />
        ))}
      </Stack>
    </Panel>
  );
}

function Answer({ label, shown }: { label: string; shown: Schemas["ShownAnswer"] }) {
  const { trace_id: id, question, answer, scores } = shown;
  return (
    <AnswerCard
      label={label}
      footer={
        <>
          <ScoreTags scores={scores} />
          <Link to="/traces/$id" params={{ id }} className="mono" style={{ marginLeft: "auto" }}>
            Trace {shortId(id)}
          </Link>
        </>
      }
    >
      {question && <Text c="dimmed">{question}</Text>}
      {answer == null ? <TextGone /> : <Plain text={answer} />}
    </AnswerCard>
  );
}
