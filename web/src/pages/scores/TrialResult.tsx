import { Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { count, money, plural } from "@/lib/format";
import type { Tone } from "@/lib/scores";
import { Plain } from "@/text/Plain";
import { Paged } from "@/ui/Paged";
import { Stat, Stats } from "@/ui/Stats";
import { Tag } from "@/ui/Tag";
import { Opinion } from "./Opinion";
import { useQuestions } from "./useQuestions";

/** From this gap up, the server counts two opinions as differing. */
const DIFFERING_GAP = 0.5;

/** In the order in which they are listed. */
const OUTCOMES = {
  broken: "bad",
  fixed: "good",
  "still differs": "warn",
  "not scored": "warn",
  "still agrees": "plain",
} satisfies Record<string, Tone>;

function outcomeOf({ gap, edited_gap }: Schemas["TriedTrace"]): keyof typeof OUTCOMES {
  if (edited_gap == null) return "not scored";
  if (gap >= DIFFERING_GAP) return edited_gap >= DIFFERING_GAP ? "still differs" : "fixed";
  return edited_gap >= DIFFERING_GAP ? "broken" : "still agrees";
}

const placeOf = (trace: Schemas["TriedTrace"]) => Object.keys(OUTCOMES).indexOf(outcomeOf(trace));

export function TrialResult({ trial }: { trial: Schemas["RubricTrial"] }) {
  const questionOf = useQuestions(trial.traces.map(({ trace_id }) => trace_id));
  const failed = trial.traces.filter(({ failure }) => failure).length;
  return (
    <Stack component="section" aria-label="Result" gap="sm">
      <Stats>
        <Stat label="Fixed" note={`of ${plural(trial.differed, "disagreement")}`}>
          {count(trial.fixed)}
        </Stat>
        <Stat label="Broken" note={`of ${plural(trial.agreed, "agreement")}`}>
          {count(trial.broken)}
        </Stat>
        <Stat label="Cost" note={failed > 0 && `${plural(failed, "trace")} got no score`}>
          {money(trial.cost_usd)}
        </Stat>
      </Stats>
      <Paged items={trial.traces.toSorted((a, b) => placeOf(a) - placeOf(b))} size={10}>
        {(trace) => (
          <article key={trace.trace_id}>
            <Group gap="0 8px">
              <Tag tone={OUTCOMES[outcomeOf(trace)]}>{outcomeOf(trace)}</Tag>
              {/* Another tab, so that the edit and its result stay. */}
              <Link
                to="/traces/$id"
                params={{ id: trace.trace_id }}
                target="_blank"
                className="clip"
                style={{ flex: "1 1 10rem" }}
              >
                {questionOf(trace.trace_id)}
              </Link>
              <Text fz="xs" c="dimmed">
                The judge <Opinion of={trace.judge} /> → <Opinion of={trace.edited} /> · people{" "}
                <Opinion of={trace.people} />
              </Text>
            </Group>
            <Plain text={trace.failure ?? trace.reason ?? ""} />
          </article>
        )}
      </Paged>
    </Stack>
  );
}
