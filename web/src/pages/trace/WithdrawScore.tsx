import { api, type Schemas } from "@/api/client";
import { useIdentity, useMayReadText } from "@/api/hooks";
import { Confirm } from "@/ui/Confirm";
import { Outcome } from "@/ui/Outcome";
import { refreshScores, subjectOf, type Scored } from "./scored";

/** Takes back a label. It shows only on the reader's own. */
export function WithdrawScore({ scored, score }: { scored: Scored; score: Schemas["ScoreView"] }) {
  const { name, source, span_id, author } = score;
  const mayScore = useMayReadText();
  const identity = useIdentity().data;
  const withdraw = api.useMutation("post", "/api/v1/scores", { onSuccess: () => refreshScores(scored) });
  const isOwn = author === identity?.author;
  if (!mayScore || !isOwn || source !== "human" || isPartOfSpan(score, scored.spans)) return null;

  return (
    <>
      <Confirm
        label="Withdraw"
        warning="It will no longer count, and will stay in the history."
        loading={withdraw.isPending}
        onConfirm={() => withdraw.mutate({ body: { ...subjectOf(scored), span_id, name, source, withdraw: true } })}
      />
      {withdraw.error && <Outcome of={withdraw} />}
    </>
  );
}

/** A score that was sent inside a span cannot be withdrawn. The API marks it only by giving it the span's end time. */
const isPartOfSpan = (score: Schemas["ScoreView"], spans: Schemas["SpanView"][]) =>
  spans.some((span) => span.span_id === score.span_id && span.end_time === score.time);
