import type { Schemas } from "@/api/client";

const SERIES = ["violet", "teal", "amber", "pink", "blue", "green"];

/** With more lines than this, two would have one colour. */
export const MOST_LINES = SERIES.length;

export const seriesColor = (index: number) => `var(--${SERIES[index % SERIES.length]})`;

/** Where a block of a prompt came from. Each has one colour on every page. */
export const SOURCES: Record<Schemas["Source"], { label: string; color: string }> = {
  system: { label: "System", color: "var(--violet)" },
  tool_schema: { label: "Tool schemas", color: "var(--pink)" },
  retrieved: { label: "Retrieved", color: "var(--teal)" },
  history: { label: "History", color: "var(--slate)" },
  tool: { label: "Tool results", color: "var(--amber)" },
  user: { label: "User", color: "var(--blue)" },
  answer: { label: "Answer", color: "var(--green)" },
  unknown: { label: "Not recorded", color: "var(--muted)" },
};

export const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };
