import { api, read } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { shortened, shortId } from "@/lib/format";

/** Names each of some traces by its question, or by its id while that is not known. */
export function useQuestions(ids: string[]) {
  const enabled = useMayReadText() && ids.length > 0;
  const query = read({ where: [`trace_id in (${ids.join(", ")})`], limit: ids.length });
  const traces = api.useQuery("get", "/api/v1/traces", query, { enabled }).data?.traces;
  return (id: string) => shortened(traces?.find(({ trace_id }) => trace_id === id)?.question || shortId(id), 140);
}
