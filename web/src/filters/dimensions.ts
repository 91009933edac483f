export const DIMENSIONS = [
  "feature",
  "release",
  "intent",
  "tenant",
  "user_id",
  "session_id",
  "service",
  "environment",
  "template",
  "template_version",
  "retriever_version",
];
