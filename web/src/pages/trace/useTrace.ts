import { useEffect } from "react";
import { api, read, readAt, type Schemas } from "@/api/client";

/** A chat repeats its history in every call, so a trace with more blocks than this comes as an outline. */
const OUTLINE_OVER = 5000;
const INCOMPLETE_REFETCH_MS = 10_000;
const WATCH_MS = 3000;

/** A reply that may be many megabytes is neither compared with its last copy nor kept for long. */
export const LARGE = { structuralSharing: false, gcTime: 30_000 };

export function useTrace(id: string, enabled = true) {
  const params = { path: { id }, query: { wait: false, outline_over: OUTLINE_OVER } };
  return api.useQuery(
    "get",
    "/api/v1/traces/{id}",
    { params },
    {
      ...LARGE,
      enabled,
      refetchInterval: ({ state }) => (state.data?.complete === false ? INCOMPLETE_REFETCH_MS : false),
    },
  );
}

/** An open trace. Its small row in the list is polled, and the trace is loaded again when that has more spans. */
export function useWatchedTrace(id: string) {
  const query = useTrace(id);
  const { data: trace, refetch } = query;
  const count = useSummary(trace?.trace_id, WATCH_MS)?.span_count;
  const isBehind = count !== undefined && trace !== undefined && count > trace.span_count;
  useEffect(() => {
    if (isBehind) void refetch();
  }, [isBehind, count, refetch]);
  return query;
}

/** Where a trace holds the text that was searched for. */
export function useFound({ trace_id, start_time }: Schemas["TraceView"], search: string | undefined) {
  // A search reads the text of all its period, whatever its other filters.
  const until = new Date(Date.parse(start_time) + 1000).toISOString();
  const where = [`trace_id=${trace_id}`, `since=${start_time}`, `until=${until}`];
  const query = api.useQuery("get", "/api/v1/traces", read({ where, search }), { enabled: !!search });
  return [query.data?.traces[0]?.found, query] as const;
}

/** Asks for a span of an outline, with its content. */
export const spanQuery = (trace: Schemas["TraceView"], { span_id }: Schemas["SpanView"]) =>
  api.queryOptions("get", "/api/v1/traces/{id}/spans/{span_id}", readAt({ id: trace.trace_id, span_id }), {
    ...LARGE,
    refetchInterval: trace.complete ? false : INCOMPLETE_REFETCH_MS,
  });

/** A trace's row in a list, which has its question and answer. */
export const useSummary = (id: string | undefined, refetchInterval?: number) =>
  api.useQuery("get", "/api/v1/traces", read({ where: [`trace_id=${id}`] }), { enabled: !!id, refetchInterval }).data
    ?.traces[0];
