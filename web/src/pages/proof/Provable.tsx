import { useState, type ReactNode } from "react";
import { api, read, type Schemas } from "@/api/client";
import { useIdentity, useMayReplay } from "@/api/hooks";
import { Diagnosis } from "@/pages/diagnose/Diagnosis";
import { LiveProof } from "./LiveProof";
import { Prove } from "./Prove";

interface Props {
  diagnosis: Schemas["Diagnosis"];
  /** An alert's own proof. The latest of its cohorts may be about another metric. */
  proofId?: string | null;
  /** What to prove, if not the diagnosis's first regression. */
  score?: string;
  actions?: ReactNode;
}

/** A diagnosis with the latest proof of its cohorts, and the button that starts another. */
export function Provable({ diagnosis, proofId, score, actions }: Props) {
  const { baseline, candidate, where } = diagnosis;
  const [started, setStarted] = useState<string>();
  // Proofs are about the whole project, so a key that is bound to a tenant has none.
  const enabled = !useIdentity().data?.tenant;
  const earlier = api.useQuery("get", "/api/v1/proofs", read({ baseline, candidate, where }), { enabled });
  const id = started ?? proofId ?? earlier.data?.proofs[0]?.id;
  const prove = useMayReplay() && <Prove diagnosis={diagnosis} score={score} shown={id} onStart={setStarted} />;
  return (
    <Diagnosis
      diagnosis={diagnosis}
      proof={id && <LiveProof key={id} id={id} />}
      actions={
        <>
          {actions}
          {prove}
        </>
      }
    />
  );
}
