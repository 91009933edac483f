import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { moment } from "@/lib/format";
import { useLowerIsBetter } from "@/lib/scores";
import { Plain } from "@/text/Plain";
import { Paged } from "@/ui/Paged";
import { ScoreTag } from "@/ui/ScoreTag";
import { Tag } from "@/ui/Tag";
import { AddScore } from "./AddScore";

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
  const given = trace.scores.filter(({ source }) => source !== "signal");
  // Each call has its own signals; the last of each name is about the final answer.
  const signals = new Map(trace.scores.filter(({ source }) => source === "signal").map((score) => [score.name, score]));
  const lowerIsBetter = useLowerIsBetter();
  const goodness = ({ name, value }: Schemas["ScoreView"]) => (lowerIsBetter(name) ? 1 - (value ?? 0) : (value ?? 0));
  const failed = trace.judgements.filter(({ status }) => status !== "scored" && status !== "reweighed");

  return (
    <Stack component="section" aria-label="Scores" gap={10}>
      {mayScore ? <AddScore traceId={trace.trace_id}>{HEADING}</AddScore> : HEADING}
      {trace.scores.length === 0 && <Text c="dimmed">None yet.</Text>}
      <Paged items={given}>{(score, index) => <Given key={index} score={score} />}</Paged>
      {failed.map(({ name, status }, index) => (
        <Text key={index} fz="xs" c="var(--warn)">
          The judge gave no {name}: {failureOf(status)}.
        </Text>
      ))}
      {signals.size > 0 && (
        <Group gap={4}>
          <Text fz="xs" c="dimmed" w="100%">
            Built-in signals
          </Text>
          {[...signals.values()]
            .sort((a, b) => goodness(a) - goodness(b))
            .map(({ name, value }) => (
              <ScoreTag key={name} name={name} value={value} />
            ))}
        </Group>
      )}
    </Stack>
  );
}

function Given({ score }: { score: Schemas["ScoreView"] }) {
  return (
    <div>
      <Group gap="0 6px">
        {score.value != null && <ScoreTag bare name={score.name} value={score.value} />}
        <Text fw={550}>{score.name}</Text>
        {score.label && <Tag>{score.label}</Tag>}
        <Text fz="xs" c="dimmed" title={[score.rubric_id, moment(score.time)].filter(Boolean).join(", ")}>
          by {score.judge_model_id ?? score.source}
        </Text>
      </Group>
      {score.reason && <Plain text={score.reason} />}
    </div>
  );
}
