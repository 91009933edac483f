import { api, refresh, type Schemas } from "@/api/client";

export const useComments = ({ trace_id: id }: Schemas["TraceView"]) =>
  api.useQuery("get", "/api/v1/traces/{id}/comments", { params: { path: { id } } });

export function useCommentCount(trace: Schemas["TraceView"], span: Schemas["SpanView"]) {
  const comments = useComments(trace).data?.comments ?? [];
  return comments.filter(({ span_id }) => span_id === span.span_id).length;
}

export const refreshComments = () => refresh("/api/v1/traces/{id}/comments");
