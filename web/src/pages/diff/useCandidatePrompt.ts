import { skipToken, useQuery } from "@tanstack/react-query";
import { client, dataOf, queryClient, readAt, type Schemas } from "@/api/client";
import { applicationCalls } from "@/pages/trace/spans";
import { LARGE, spanQuery, useTrace } from "@/pages/trace/useTrace";
import { fitsCandidate } from "./align";
import { promptOf } from "./prompt";

/** The candidate's prompt, which gives a diff's unchanged blocks their text. */
export function useCandidatePrompt(diff: Schemas["TraceDiff"], enabled: boolean) {
  const id = diff.candidate.trace_id;
  const { data: trace, error, refetch } = useTrace(id, enabled);
  const prompt = useQuery({
    ...LARGE,
    queryKey: ["prompt", diff.baseline.trace_id, id, trace?.spans.length, trace?.text],
    queryFn: trace && enabled ? () => fetchPrompt(trace, diff) : skipToken,
    staleTime: Infinity,
  });
  return error ? { data: undefined, error, refetch } : prompt;
}

async function fetchPrompt(trace: Schemas["TraceView"], diff: Schemas["TraceDiff"]) {
  if (!trace.outline) return promptOf(trace.spans);

  // In a chat that only grows, the last call has every block, in the order in which they first came.
  const calls = applicationCalls(trace.spans);
  const [first, last] = await Promise.all([fetchCall(trace, calls[0]), fetchCall(trace, calls.at(-1))]);
  if (fitsCandidate(diff, last) && first.every((block, index) => block.hash === last[index]?.hash)) return last;

  const whole = dataOf(await client.GET("/api/v1/traces/{id}", readAt({ id: trace.trace_id })));
  return promptOf(whole.spans);
}

const fetchCall = async (trace: Schemas["TraceView"], call: Schemas["SpanView"] | undefined) =>
  call ? promptOf([await queryClient.fetchQuery(spanQuery(trace, call))]) : [];
