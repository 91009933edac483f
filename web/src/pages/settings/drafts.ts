// Edits that are not saved yet. They outlive their form, and are never put in storage, since some are secrets.

import { onAccessChange } from "@/api/access";
import { createStore } from "@/lib/store";
import { useView } from "@/lib/view";

/** What was typed in each of a form's boxes, by the box's name. */
export type Edits = Record<string, unknown>;

/** By `SECTION/FORM`. A form with no edits has no entry. */
const drafts = createStore<Record<string, Edits>>({});
let draftsProject: string | undefined;

onAccessChange((change) => change === "signed-out" && drafts.set({}));

/** Drafts wait while a revoked key is replaced, but are of no use in another project, or to a key that cannot save. */
export function keepDraftsOf(project: string | undefined) {
  if (project !== draftsProject) drafts.set({});
  draftsProject = project;
}

export const useUnsavedSections = () => new Set(Object.keys(drafts.useValue()).map((id) => id.split("/")[0]));

export function useDraft(form: string) {
  const [{ tab }] = useView();
  const id = `${tab}/${form}`;
  const edits = drafts.useValue()[id] ?? {};

  function keep(entries: [string, unknown][]) {
    const next = { ...drafts.get(), [id]: Object.fromEntries(entries) };
    if (entries.length === 0) delete next[id];
    drafts.set(next);
  }
  const current = () => drafts.get()[id] ?? {};

  return {
    edits,
    isEdited: Object.keys(edits).length > 0,
    /** `undefined` takes the box's edit back. */
    edit: (name: string, value: unknown) =>
      keep(Object.entries({ ...current(), [name]: value }).filter(([, value]) => value !== undefined)),
    /** What was typed while `saved` was on its way is still unsaved. */
    forget: (saved: Edits) => keep(Object.entries(current()).filter(([name, value]) => saved[name] !== value)),
    discard: () => keep([]),
  };
}
