import type { Schemas } from "@/api/client";

type Values = Record<string, unknown>;

export type Table = "alerts" | "diagnose" | "dimensions" | "judge" | "replay";

/** A part of the project's settings: its values, and the merge patch that changes some of them. */
export interface Place {
  read: (project: Schemas["ProjectSettings"]) => object | undefined;
  patch: (changes: Values) => Values;
}

export function placeOf(table: Table | Place | undefined): Place {
  if (typeof table === "object") return table;
  if (!table) return { read: (project) => project, patch: (changes) => changes };
  return { read: (project) => project[table], patch: (changes) => ({ [table]: changes }) };
}
