import { Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import type { Scored } from "./scored";
import { ScoreSection, ScoreValues } from "./ScoreSection";

const failureOf = (status: Schemas["JudgeStatus"]) =>
  status === "truncated"
    ? "truncated, as its model saw only a part of the prompt or its reply stopped at the token limit"
    : status.replaceAll("_", " ");

export function Scores({ trace }: { trace: Schemas["TraceView"] }) {
  const { trace_id: id, scores, score_values: values, spans } = trace;
  const scored: Scored = { kind: "trace", id, scores, values, spans };
  const signals = scores.filter(({ source }) => source === "signal").map(({ name }) => name);
  const failed = trace.judgements.filter(({ status }) => status !== "scored" && status !== "reweighed");

  return (
    <ScoreSection title="Scores" scored={scored}>
      {failed.map(({ name, status }, index) => (
        <Text key={index} fz="xs" c="var(--warn)">
          The judge gave no {name}: {failureOf(status)}.
        </Text>
      ))}
      <ScoreValues title="Built-in signals" names={signals} scored={scored} />
    </ScoreSection>
  );
}
