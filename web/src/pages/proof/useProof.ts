import { useEffect } from "react";
import { api, queryClient, readAt, refresh, type Schemas } from "@/api/client";
import { isUnderWay } from "./words";

const ROUTE = "/api/v1/proofs/{id}";
const POLL_MS = 1000;

/** A proof, asked for again for as long as it runs. */
export function useProof(id: string | null | undefined) {
  const { data, error, refetch } = api.useQuery("get", ROUTE, readAt({ id: id ?? "" }), {
    enabled: !!id,
    refetchInterval: ({ state }) => isUnderWay(state.data) && POLL_MS,
  });
  return { data, error, refetch };
}

/** A proof's finding gets its summary when it ends. */
export function useRefreshAfter(isRunning: boolean) {
  useEffect(() => (isRunning ? () => void refresh("/api/v1/findings") : undefined), [isRunning]);
}

/** Shows what the server answered to a start or a cancel, without waiting for the next look. */
export async function showProof(proof: Schemas["Proof"]) {
  if (!proof.id) return;
  const { queryKey } = api.queryOptions("get", ROUTE, readAt({ id: proof.id }));
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, proof);
  void refresh("/api/v1/proofs");
  void refresh("/api/v1/findings");
}
