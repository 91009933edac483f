// The monitor that is being edited. It outlives its form, since a preview's links lead to other pages.

import { onAccessChange } from "@/api/access";
import type { Schemas } from "@/api/client";
import { ambiguityOf, numberProblem, readAmount } from "@/lib/numbers";
import { createStore } from "@/lib/store";

/** The boxes, as they were typed. */
export interface Form {
  name: string;
  metric: string;
  where: string[];
  by: string;
  window: string;
  below: string;
  above: string;
  baseline: string[];
  minTraces: string;
  /** Empty keeps the one that is set, and `null` removes it. */
  webhook: string | null;
}

export interface Draft {
  form: Form;
  isNew: boolean;
  isEdited?: boolean;
}

export const draft = createStore<Draft | undefined>(undefined);
onAccessChange(() => draft.set(undefined));

export const useHasMonitorEdits = () => !!draft.useValue()?.isEdited;

export const BLANK: Form = {
  name: "",
  metric: "error_rate",
  where: [],
  by: "",
  window: "1h",
  below: "",
  above: "",
  baseline: [],
  minTraces: "10",
  webhook: "",
};

export const BUDGET: Form = { ...BLANK, name: "Customer budget", metric: "cost_usd", by: "tenant", window: "month" };

/** A saved number, written so that its box takes it back. */
function textOf(value: number | null | undefined) {
  const text = value?.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 20 }) ?? "";
  return ambiguityOf(text) ? `${text}0` : text;
}

export const formOf = ({ name, monitor }: Schemas["NamedMonitor"]): Form => ({
  name,
  metric: monitor.metric ?? "",
  where: monitor.where ?? [],
  by: monitor.by ?? "",
  window: monitor.window ?? "",
  below: textOf(monitor.below),
  above: textOf(monitor.above),
  baseline: monitor.baseline ?? [],
  minTraces: textOf(monitor.min_traces),
  webhook: "",
});

/** A score may be below zero, and so may a limit. */
function readLimit(typed: string): { value?: number; problem?: string } {
  if (!typed.trim()) return {};
  const problem = numberProblem(typed);
  return problem ? { problem } : { value: Number(typed) };
}

/** What the form watches, unless one of its numbers has a problem. The server checks the rest. */
export function readForm(form: Form) {
  const below = readLimit(form.below);
  const above = readLimit(form.above);
  const minTraces = readAmount(form.minTraces, "count");
  const monitor: Schemas["Monitor"] = {
    metric: form.metric,
    where: form.where,
    by: form.by.trim() || null,
    window: form.window.trim(),
    below: below.value ?? null,
    above: above.value ?? null,
    baseline: form.baseline,
    min_traces: minTraces.value,
  };
  const isValid = !below.problem && !above.problem && !minTraces.problem;
  return { monitor: isValid ? monitor : undefined, below, above, minTraces };
}
