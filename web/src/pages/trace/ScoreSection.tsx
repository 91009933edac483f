import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useMayReadText } from "@/api/hooks";
import { useLowerIsBetter } from "@/lib/scores";
import { Paged } from "@/ui/Paged";
import { ScoreTag } from "@/ui/ScoreTag";
import { AddScore } from "./AddScore";
import { GivenScore } from "./GivenScore";
import type { Scored } from "./scored";

interface Props {
  title: string;
  scored: Scored;
  /** Whether S opens the form. Of two sections on one screen, only the one in front may take the key. */
  hasHotkey?: boolean;
  children?: ReactNode;
}

/** The scores of a trace or a session, then their history, with the form that adds one. */
export function ScoreSection({ title, scored, hasHotkey = true, children }: Props) {
  // The roles that read text are also the readers that may add a score.
  const mayScore = useMayReadText();
  const current = scored.scores.filter(({ source, status }) => source !== "signal" && status === "current");
  const history = scored.scores.filter(({ status }) => status !== "current");
  // Where a name has several current scores, none of them alone is what lists and filters use.
  const repeated = current.map(({ name }) => name).filter((name, index, names) => names.indexOf(name) < index);
  const heading = (
    <Text component="h2" fw={600}>
      {title}
    </Text>
  );

  return (
    <Stack component="section" aria-label={title} gap={10}>
      {mayScore ? (
        <AddScore scored={scored} hasHotkey={hasHotkey}>
          {heading}
        </AddScore>
      ) : (
        heading
      )}
      {scored.scores.length === 0 && <Text c="dimmed">None yet.</Text>}
      <ScoreValues title={`The ${scored.kind}’s score`} names={repeated} scored={scored} />
      <Paged items={[...current, ...history]}>
        {(score, index) => <GivenScore key={index} scored={scored} score={score} />}
      </Paged>
      {children}
    </Stack>
  );
}

/** The value of each of `names`, the worst first. */
export function ScoreValues({ title, names, scored }: { title: string; names: string[]; scored: Scored }) {
  const lowerIsBetter = useLowerIsBetter();
  const scores = Object.entries(scored.values).filter(([name]) => names.includes(name));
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
