import { TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { money, plural } from "@/lib/format";
import { Json } from "@/text/Json";
import { Fold } from "@/ui/Fold";
import { Paged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { Notice } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import { Answer } from "./Answer";
import { Influences } from "./Influences";

export const spending = ({ calls, cost_usd }: Schemas["Replayed"]) =>
  `${plural(calls, "call")}, ${cost_usd == null ? "to a model with no price" : money(cost_usd)}`;

export function Result({ replayed }: { replayed: Schemas["Replayed"] }) {
  const { model, endpoint, request, not_sent, recorded, answers, blocks } = replayed;
  const sent = JSON.stringify(request);
  return (
    <>
      {not_sent.map((sentence, index) => (
        <Notice key={index} tone="warn" icon={<TriangleAlert />}>
          <WithCode text={sentence} />
        </Notice>
      ))}
      {blocks.length > 0 && <Influences blocks={blocks} />}
      <Panel title="Answers" level={3} about={`${model} at ${endpoint} · ${spending(replayed)}`}>
        <div className="columns" style={{ "--column": "16rem" }}>
          <Answer label="Recorded" answer={recorded} />
          <Paged items={answers} size={5}>
            {(answer, index) => <Answer key={index} label={`Replay ${index + 1}`} answer={answer} />}
          </Paged>
        </div>
      </Panel>
      <Fold title="The request" text={sent} startsOpen={false}>
        <Json text={sent} />
      </Fold>
    </>
  );
}
