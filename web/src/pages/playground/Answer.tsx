import { Loader, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { capitalized, duration, money } from "@/lib/format";
import { Json } from "@/text/Json";
import { Plain } from "@/text/Plain";
import { AnswerCard } from "@/ui/AnswerCard";
import { Facts } from "@/ui/Facts";
import { Fold } from "@/ui/Fold";
import { ScoreTags } from "@/ui/ScoreTag";
import { Notice, Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import type { Answer, Case } from "./trials";

export function Recorded({ recorded: { answer, tool_calls = [] } }: { recorded: NonNullable<Case["recorded"]> }) {
  return (
    <AnswerCard label="Recorded" footer={null}>
      <Plain text={answer} />
      <ToolCalls calls={tool_calls} />
      {!answer && tool_calls.length === 0 && <Text c="dimmed">It has no text.</Text>}
    </AnswerCard>
  );
}

export function VariantAnswer({ letter, model, answer }: { letter: string; model?: string; answer: Answer }) {
  const { state, text, run } = answer;
  const calls = run?.tool_calls ?? [];
  return (
    <AnswerCard label={`Variant ${letter}`} footer={<Footer model={model} answer={answer} />}>
      {run?.failure && (
        <Notice tone="bad" icon={<CircleAlert />}>
          <WithCode text={capitalized(run.failure)} />
          {run.error && <Plain text={run.error} />}
        </Notice>
      )}
      {text && <Plain text={text} />}
      <ToolCalls calls={calls} />
      {state === "done" && !run?.failure && !text && calls.length === 0 && <Text c="dimmed">The answer is empty.</Text>}
      {Object.entries(run?.reasons ?? {}).map(([name, reason]) => (
        <Fold key={name} title={`Why this ${name}`} text={reason} startsOpen={false}>
          <Plain text={reason} />
        </Fold>
      ))}
      {Object.entries(run?.unscored ?? {}).map(([name, why]) => (
        <Text key={name} c="dimmed" fz="xs">
          Not scored for {name}: <WithCode text={why} />
        </Text>
      ))}
    </AnswerCard>
  );
}

function Footer({ model, answer: { state, run } }: { model?: string; answer: Answer }) {
  if (state === "running") return <Loader size="xs" type="dots" role="img" aria-label="Answering" />;
  if (!run) return <Tag>{state}</Tag>;
  if (run.failure) return null;
  return (
    <>
      <ScoreTags scores={run.scores} />
      <Facts
        facts={[
          ["Cost", run.cost_usd == null ? "unpriced" : money(run.cost_usd)],
          ["Latency", duration(run.latency_ms)],
          ["Model", model],
          ["Finish", run.finish_reason !== "stop" && run.finish_reason],
        ]}
      />
    </>
  );
}

function ToolCalls({ calls }: { calls: Schemas["RequestedTool"][] }) {
  return calls.map((call, index) => (
    <Fold key={index} title={`Asks for ${call.name}`} text={call.arguments}>
      <Json text={call.arguments} />
    </Fold>
  ));
}
