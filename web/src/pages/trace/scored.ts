import { refresh, settled, type Schemas } from "@/api/client";

/** A trace or a session, with its scores. */
export interface Scored {
  kind: "trace" | "session";
  id: string;
  /** Every score that it was given, with those that no longer count. */
  scores: Schemas["ScoreView"][];
  /** The one value of each name that lists use. */
  values: Record<string, number>;
  /** A session has none. */
  spans: Schemas["SpanView"][];
}

/** The field of a new score that says what it is about. */
export const subjectOf = ({ kind, id }: Scored) => (kind === "trace" ? { trace_id: id } : { session_id: id });

/** Shows a score that was just added or withdrawn. */
export async function refreshScores({ kind }: Scored) {
  await settled();
  void refresh(kind === "trace" ? "/api/v1/traces/{id}" : "/api/v1/sessions/{id}/scores");
  void refresh(kind === "trace" ? "/api/v1/traces" : "/api/v1/sessions");
  void refresh("/api/v1/scores");
  void refresh("/api/v1/groups");
}
