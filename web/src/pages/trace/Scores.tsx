import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { useLowerIsBetter } from "@/lib/scores";
import { Paged } from "@/ui/Paged";
import { ScoreTag } from "@/ui/ScoreTag";
import { AddScore } from "./AddScore";
import { GivenScore } from "./GivenScore";

const HEADING = (
  <Text component="h2" fw={600}>
    Scores
  </Text>
);

const failureOf = (status: Schemas["JudgeStatus"]) =>
  status === "truncated"
    ? "truncated, as its model saw only a part of the prompt or its reply stopped at the token limit"
    : status.replaceAll("_", " ");

export function Scores({ trace }: { trace: Schemas["TraceView"] }) {
  // The roles that read text are also the readers that may add a score.
  const mayScore = useMayReadText();
  const signals = trace.scores.filter(({ source }) => source === "signal").map(({ name }) => name);
  const current = trace.scores.filter(({ source, status }) => source !== "signal" && status === "current");
  const history = trace.scores.filter(({ status }) => status !== "current");
  // Where a name has several current scores, none of them alone is what lists and filters use.
  const repeated = current.map(({ name }) => name).filter((name, index, names) => names.indexOf(name) < index);
  const failed = trace.judgements.filter(({ status }) => status !== "scored" && status !== "reweighed");

  return (
    <Stack component="section" aria-label="Scores" gap={10}>
      {mayScore ? <AddScore traceId={trace.trace_id}>{HEADING}</AddScore> : HEADING}
      {trace.scores.length === 0 && <Text c="dimmed">None yet.</Text>}
      <TraceScores title="The trace’s score" names={repeated} trace={trace} />
      <Paged items={[...current, ...history]}>
        {(score, index) => <GivenScore key={index} trace={trace} score={score} />}
      </Paged>
      {failed.map(({ name, status }, index) => (
        <Text key={index} fz="xs" c="var(--warn)">
          The judge gave no {name}: {failureOf(status)}.
        </Text>
      ))}
      <TraceScores title="Built-in signals" names={signals} trace={trace} />
    </Stack>
  );
}

function TraceScores({ title, names, trace }: { title: string; names: string[]; trace: Schemas["TraceView"] }) {
  const lowerIsBetter = useLowerIsBetter();
  const scores = Object.entries(trace.score_values).filter(([name]) => names.includes(name));
  const goodness = ([name, value]: [string, number]) => (lowerIsBetter(name) ? 1 - value : value);
  if (scores.length === 0) return null;

  return (
    <Group gap={4}>
      <Text fz="xs" c="dimmed" w="100%">
        {title}
      </Text>
      {scores
        .sort((a, b) => goodness(a) - goodness(b))
        .map(([name, value]) => (
          <ScoreTag key={name} name={name} value={value} />
        ))}
    </Group>
  );
}
