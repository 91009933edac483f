// What the server says of experiments. The fields have the API's names.

import type { Json } from "./values.js";

export interface Experiment {
  id: string;
  name: string;
  state: "open" | "running" | "waiting" | "done" | "stopped" | "cancelled";
  /** Why it has stopped, or is waiting. */
  note: string | null;
  dataset: string;
  dataset_version: number;
  split: string | null;
  items: number;
  repeat: number;
  /** Null if the task is your own function. */
  model: string | null;
  evaluators: Record<string, string>;
  totals: {
    runs: number;
    failed: number;
    unjudged: number;
    spent_usd: string;
    cost_usd: string | null;
    latency_ms: number | null;
    scores: { name: string; mean: number; interval: [number, number] | null; items: number }[];
  };
}

export interface Comparison {
  verdict: "improved" | "regressed" | "unchanged" | "insufficient_data" | "not_comparable";
  summary: string[];
  /** Whether the candidate passes as a gate, and if not, why. */
  passed: boolean;
  reasons: string[];
  items: number;
  needed_items: number | null;
  metrics: {
    name: string;
    status: string;
    baseline: number;
    candidate: number;
    /** The candidate less the baseline, and its 95% interval. */
    change: number;
    interval: [number, number] | null;
    summary: string;
  }[];
  baseline: Experiment;
  candidate: Experiment;
  /** The 50 worst regressions, each with its `item` and the runs of both sides. */
  rows: Json[];
}
