import { Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { count, duration } from "@/lib/format";
import { useLowerIsBetter } from "@/lib/scores";
import { Json } from "@/text/Json";
import { Plain } from "@/text/Plain";
import { AnswerCard } from "@/ui/AnswerCard";
import { Facts } from "@/ui/Facts";
import { Fold } from "@/ui/Fold";
import { ScoreTags } from "@/ui/ScoreTag";
import { Notice } from "@/ui/Tag";

export function Answer({ label, answer }: { label: string; answer: Schemas["ReplayedAnswer"] }) {
  const { text, tool_calls, error, signals, finish_reason, input_tokens, output_tokens, latency_ms } = answer;
  const lowerIsBetter = useLowerIsBetter();
  // A fault that is not there is no news.
  const telling = Object.entries(signals).filter(([name, value]) => value !== 0 || !lowerIsBetter(name));
  const footer = (
    <>
      <ScoreTags scores={Object.fromEntries(telling)} />
      <Facts
        facts={[
          ["Latency", latency_ms != null && duration(latency_ms)],
          ["Tokens", input_tokens != null && `${count(input_tokens)} in, ${count(output_tokens)} out`],
          ["Finish", finish_reason],
        ]}
      />
    </>
  );
  return (
    <AnswerCard label={label} footer={footer}>
      {error && (
        <Notice tone="bad" icon={<CircleAlert />}>
          {error}
        </Notice>
      )}
      {text && <Plain text={text} />}
      {tool_calls.map((call, index) => (
        <Fold key={index} title={`Asks for ${call.name}`} text={call.arguments}>
          <Json text={call.arguments} />
        </Fold>
      ))}
      {!error && !text && tool_calls.length === 0 && <Text c="dimmed">The answer is empty.</Text>}
    </AnswerCard>
  );
}
