import { Box, Group, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { moment, score as formatScore } from "@/lib/format";
import { Plain } from "@/text/Plain";
import { ScoreTag } from "@/ui/ScoreTag";
import { Tag } from "@/ui/Tag";
import type { Scored } from "./scored";
import { WithdrawScore } from "./WithdrawScore";

/** A score that a person or an evaluator gave. One that no longer counts is dimmed, and says why. */
export function GivenScore({ scored, score }: { scored: Scored; score: Schemas["ScoreView"] }) {
  const { name, value, label, author, status } = score;
  const isCurrent = status === "current";
  const source = score.judge_model_id ?? score.source;

  return (
    <Box role="group" aria-label={`${name}, ${status}`} c={isCurrent ? undefined : "dimmed"}>
      <Group gap="0 6px" style={{ overflowWrap: "anywhere" }}>
        {value != null && (isCurrent ? <ScoreTag bare name={name} value={value} /> : <s>{formatScore(value)}</s>)}
        <Text fw={isCurrent ? 550 : undefined}>{name}</Text>
        {label && (isCurrent ? <Tag>{label}</Tag> : <s>{label}</s>)}
        <Text fz="xs" c="dimmed" mr="auto" title={[score.rubric_id, moment(score.time)].filter(Boolean).join(", ")}>
          by {author ? `${author}, ${source}` : source}
        </Text>
        {isCurrent ? <WithdrawScore scored={scored} score={score} /> : <Tag>{status}</Tag>}
      </Group>
      {score.reason && <Plain text={score.reason} />}
    </Box>
  );
}
