import { api, hasKey, type Schemas } from "@/api/client";
import { useIdentity, useMayReadText } from "@/api/hooks";
import { Confirm } from "@/ui/Confirm";
import { Outcome } from "@/ui/Outcome";
import { refreshScores } from "./useTrace";

/** Takes back a label. It shows only on the reader's own. */
export function WithdrawScore({ traceId, score }: { traceId: string; score: Schemas["ScoreView"] }) {
  const { name, source, span_id, author } = score;
  const mayScore = useMayReadText();
  const identity = useIdentity().data;
  const withdraw = api.useMutation("post", "/api/v1/scores", { onSuccess: refreshScores });
  // A score that was sent with no key has no author.
  const isOwn = hasKey() ? author === identity?.name : author == null;
  if (!mayScore || !isOwn || source !== "human") return null;

  return (
    <>
      <Confirm
        label="Withdraw"
        warning="It will no longer count, and will stay in the history."
        loading={withdraw.isPending}
        onConfirm={() => withdraw.mutate({ body: { trace_id: traceId, span_id, name, source, withdraw: true } })}
      />
      {withdraw.error && <Outcome of={withdraw} />}
    </>
  );
}
