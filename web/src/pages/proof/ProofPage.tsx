import { useParams } from "@tanstack/react-router";
import { LinkButton } from "@/ui/LinkButton";
import { Page } from "@/ui/Page";
import { LiveProof } from "./LiveProof";
import { useProof } from "./useProof";

export default function ProofPage() {
  const { id } = useParams({ from: "/proofs/$id" });
  const { baseline, candidate, where = [] } = useProof(id).data ?? {};
  const within = where.length > 0 ? `, within ${where.join(" ")}` : "";
  return (
    <Page
      title="Proof"
      about={baseline && candidate && `${baseline.join(" ")} → ${candidate.join(" ")}${within}`}
      actions={
        baseline && (
          <LinkButton to="/diagnose" search={{ baseline, candidate, where }}>
            Its diagnosis
          </LinkButton>
        )
      }
    >
      <LiveProof id={id} />
    </Page>
  );
}
