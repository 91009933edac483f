import { api, read, readAt, refresh, settled } from "@/api/client";

export const useTrace = (id: string, enabled = true) =>
  api.useQuery("get", "/api/v1/traces/{id}", readAt({ id }), {
    enabled,
    // A trace may be many megabytes: it is neither compared with its last copy nor kept for long.
    structuralSharing: false,
    gcTime: 30_000,
    refetchInterval: ({ state }) => (state.data?.complete === false ? 10_000 : false),
  });

/** Shows a score that was just added or withdrawn. */
export async function refreshScores() {
  await settled();
  void refresh("/api/v1/traces/{id}");
  void refresh("/api/v1/traces");
}

/** A trace's row in a list, which has its question and answer. */
export const useSummary = (id: string | undefined) =>
  api.useQuery("get", "/api/v1/traces", read({ where: [`trace_id=${id}`] }), { enabled: !!id }).data?.traces[0];
