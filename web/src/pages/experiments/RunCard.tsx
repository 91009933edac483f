import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { capitalized, duration, money, shortened } from "@/lib/format";
import { TraceLink } from "@/pages/datasets/ItemParts";
import { Plain } from "@/text/Plain";
import { AnswerCard } from "@/ui/AnswerCard";
import { Tag } from "@/ui/Tag";
import { ExperimentScore } from "./parts";

interface Props {
  label: string;
  run: Schemas["ExperimentRun"];
  totals: Schemas["ExperimentTotals"];
  /** In place of the answer's text. */
  diff?: ReactNode;
}

/** One answer, with its scores and their reasons, or why there is none. */
export function RunCard({ label, run, totals, diff }: Props) {
  const { failure, error, answer, tool_calls = [], scores = {}, unscored = {}, reasons = {} } = run;
  const figures = [run.cost_usd != null && money(run.cost_usd), run.latency_ms != null && duration(run.latency_ms)];
  const notes = [
    ...Object.entries(reasons).filter(([, reason]) => reason),
    ...Object.entries(unscored).map(([name, why]) => [name, `no score, because ${why}`]),
  ];
  const footer = (
    <>
      {failure && <Tag tone="bad">failed</Tag>}
      {Object.entries(scores).map(([name, value]) => (
        <ExperimentScore key={name} name={name} value={value} totals={totals} />
      ))}
      {run.finish_reason === "length" && <Tag tone="warn">cut off</Tag>}
      <small className="muted">{figures.filter(Boolean).join(" · ")}</small>
      {run.trace_id && <TraceLink id={run.trace_id} />}
    </>
  );

  return (
    <AnswerCard label={label} footer={footer}>
      {failure && (
        <Text component="div" c="var(--bad)">
          {capitalized(failure)}
          {error && error !== failure && <Plain text={error} />}
        </Text>
      )}
      {!failure && answer != null && (diff ?? <Plain text={answer} />)}
      {answer === "" && tool_calls.length === 0 && <Text c="dimmed">The answer is empty.</Text>}
      {tool_calls.map((call, index) => (
        <div key={index} className="mono">
          <Plain text={`${call.name}(${call.arguments})`} />
        </div>
      ))}
      {notes.map(([name, note = ""], index) => (
        <Text key={index} c="dimmed" fz="xs">
          {name}: {shortened(note, 1000)}
        </Text>
      ))}
    </AnswerCard>
  );
}
