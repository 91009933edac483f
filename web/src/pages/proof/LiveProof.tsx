import { Stack } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { problemOf } from "@/api/client";
import { useMayReplay } from "@/api/hooks";
import { KeepFailing } from "@/pages/datasets/KeepFailing";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Sentences } from "@/ui/Sentences";
import { Notice } from "@/ui/Tag";
import { Experiment } from "./Experiment";
import { Pairs } from "./Pairs";
import { ProvedCauses } from "./ProvedCauses";
import { useProof, useRefreshAfter } from "./useProof";
import { isUnderWay } from "./words";

/** All of a proof, as it runs and when it has ended. */
export function LiveProof({ id }: { id: string }) {
  const query = useProof(id);
  const isRunning = isUnderWay(query.data);
  const mayKeep = useMayReplay();
  useRefreshAfter(isRunning);
  // A proof outlasts a restart of the server, so it stays on screen through one.
  const isStalled = isRunning && !!query.error;
  return (
    <Loaded query={isStalled ? { ...query, error: null } : query}>
      {(proof) => (
        <Stack gap={12}>
          {isStalled && (
            <Notice tone="warn" icon={<TriangleAlert />}>
              This may be out of date. {problemOf(query.error).error}
            </Notice>
          )}
          {!isRunning && <ProvedCauses proof={proof} />}
          {!isRunning && mayKeep && proof.metric && proof.outcome !== "nothing_regressed" && (
            <KeepFailing key={id} proof={id} metric={proof.metric.name} />
          )}
          <Experiment id={id} proof={proof} />
          {!isRunning && <Pairs proof={proof} />}
          {proof.left_out.length > 0 && (
            <Panel title="Left out of the proof">
              <Sentences sentences={proof.left_out} />
            </Panel>
          )}
        </Stack>
      )}
    </Loaded>
  );
}
