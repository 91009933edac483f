// What has been typed in the playground. It outlives the page, and is never put in storage, since it holds traces' text.

import { onAccessChange } from "@/api/access";
import { createStore } from "@/lib/store";
import { stringifyView, type View } from "@/lib/view";
import type { Input } from "./input";
import { forgetTrial, forgetTrials } from "./trials";
import { isEdited, type Variant } from "./variant";

export interface Draft {
  variants: Variant[];
  input: Input;
  isInputEdited?: boolean;
  scores: string[];
}

/** By what was opened, so that opening another call or prompt loses nothing. */
const drafts = createStore<Record<string, Draft>>({});
let draftsProject: string | undefined;

export const keyOf = ({ trace, span, prompt }: View) => stringifyView({ trace, span, prompt });

function forgetAll() {
  drafts.set({});
  forgetTrials();
}

onAccessChange((change) => change === "signed-out" && forgetAll());

/** Drafts wait while a revoked key is replaced, but not for another project, or a key that may not read them. */
export function keepPlaygroundOf(project: string | undefined) {
  if (project !== draftsProject) forgetAll();
  draftsProject = project;
}

/** The keys of the drafts that have an edited prompt. */
export const useUnsavedDrafts = () =>
  Object.entries(drafts.useValue()).flatMap(([key, { variants }]) => (variants.some(isEdited) ? [key] : []));

/** An input is no part of a prompt, so saving one does not keep it. */
export const useHasPlaygroundEdits = () =>
  Object.values(drafts.useValue()).some(({ variants, isInputEdited }) => isInputEdited || variants.some(isEdited));

export function discardDraft(key: string) {
  const others = { ...drafts.get() };
  delete others[key];
  drafts.set(others);
  forgetTrial(key);
}

export function useDraft(key: string, opened: Draft) {
  const change = (changes: (now: Draft) => Partial<Draft>) => {
    const now = drafts.get()[key] ?? opened;
    drafts.set({ ...drafts.get(), [key]: { ...now, ...changes(now) } });
  };
  return [drafts.useValue()[key] ?? opened, change] as const;
}
