import { Stack, Text } from "@mantine/core";
import { useState } from "react";
import { api, read, type Schemas } from "@/api/client";
import { unique } from "@/lib/lists";
import { metricWords } from "@/pages/diagnose/names";
import { Choice } from "@/ui/Choice";
import { Loaded } from "@/ui/Loaded";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import { JudgeMore } from "./JudgeMore";
import { Start } from "./Start";
import { statusOf, VERDICTS } from "./words";

interface Props {
  diagnosis: Schemas["Diagnosis"];
  /** What to prove until another metric is chosen. */
  score?: string;
  onStart: (id: string) => void;
}

/** What a proof would test and spend, or why there can be none. Asking for it spends nothing. */
export function Plan({ diagnosis, score, onStart }: Props) {
  const { baseline, candidate, where, metrics } = diagnosis;
  const [chosen, setChosen] = useState<string>();
  const subject = { baseline, candidate, where, score: chosen ?? score };
  // A yes is given to today's figures, so none are kept from the last time.
  const query = api.useQuery("get", "/api/v1/prove", read(subject), { gcTime: 0 });
  const worse = unique(metrics.filter(({ status }) => status === "worse").map(({ name }) => name));

  return (
    <Stack gap="sm">
      <Text c="dimmed">Recorded calls are sent to the model again, with one change undone at a time.</Text>
      {worse.length > 1 && (
        <Choice
          label="Metric"
          w={280}
          placeholder={score ?? "The main one"}
          clearable
          data={worse.map((value) => ({ value, label: metricWords(value) }))}
          value={chosen}
          onChange={setChosen}
        />
      )}
      <Loaded query={query}>
        {({ proof, judging }) => (
          <>
            <Text style={{ overflowWrap: "anywhere" }}>
              {proof.state !== "planned" && <Tag tone={statusOf(proof).tone}>{statusOf(proof).label}</Tag>}{" "}
              <WithCode text={proof.summary.join(" ")} />
            </Text>
            <Suspects suspects={proof.suspects} />
            {proof.left_out.length > 0 && (
              <Text c="dimmed" fz="xs">
                <WithCode text={proof.left_out.join(" ")} />
              </Text>
            )}
            {judging && <JudgeMore plan={judging} />}
            {proof.state === "planned" && proof.estimate && (
              <Start subject={subject} estimate={proof.estimate} onStart={onStart} />
            )}
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function Suspects({ suspects }: { suspects: Schemas["Suspect"][] }) {
  if (suspects.length === 0) return null;
  return (
    <Stack component="ul" aria-label="Suspects" gap={4} m={0} pl={18} style={{ overflowWrap: "anywhere" }}>
      {suspects.map(({ summary, verdict, reason }, index) => (
        <li key={index}>
          {summary}{" "}
          {verdict !== "undecided" && (
            <>
              <Tag tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].label}</Tag>
              <Text c="dimmed" fz="xs">
                <WithCode text={reason} />
              </Text>
            </>
          )}
        </li>
      ))}
    </Stack>
  );
}
