// A diff lists only the blocks that changed, with their places. This sets them among the rest, in two columns.

import type { Schemas } from "@/api/client";

type Change = Schemas["Change"];

/** `same` has the indexes of unchanged blocks in the candidate's prompt. */
export type Row = { same: number[] } | { left?: Change; right?: Change };

export function align(diff: Schemas["TraceDiff"]): Row[] {
  const changes = diff.changes.filter(isOfBlock);
  // Labels are numbered apart from the other blocks.
  const labels = changes.filter((change) => (change.before ?? change.after)?.block_kind === "label");
  const blocks = changes.filter((change) => !labels.includes(change));
  const before = new Map(blocks.flatMap((change) => (change.before ? [[change.before.position, change]] : [])));
  const after = new Map(blocks.flatMap((change) => (change.after ? [[change.after.position, change]] : [])));

  const rows: Row[] = [];
  let [old, now, unchanged] = [1, 1, diff.unchanged_blocks];
  while (before.size + after.size + unchanged > 0) {
    let [left, right] = [before.get(old), after.get(now)];
    if (!left && !right) {
      const last = rows.at(-1);
      if (last && "same" in last) last.same.push(now - 1);
      else rows.push({ same: [now - 1] });
      [old, now, unchanged] = [old + 1, now + 1, Math.max(0, unchanged - 1)];
      continue;
    }
    // An edit waits for its other half, so that the two stand side by side.
    if (left && right && left !== right) {
      if (left.action === "edited" && right.action !== "edited") left = undefined;
      else if (right.action === "edited" && left.action !== "edited") right = undefined;
      // And a block waits for one from its own source, as a passage does for the passage that replaced it.
      else if (left.before?.source !== right.after?.source) {
        if (isAhead(left.before?.source, after, now)) left = undefined;
        else if (isAhead(right.after?.source, before, old)) right = undefined;
      }
    }
    rows.push({ left, right });
    if (left) before.delete(old++);
    if (right) after.delete(now++);
  }
  return [
    ...rows,
    ...labels.map((label) => ({ left: label.before ? label : undefined, right: label.after ? label : undefined })),
  ];
}

/** Whether the run of changes that starts at `position` has a block from `source`. */
function isAhead(source: Schemas["Item"]["source"], side: Map<unknown, Change>, position: number): boolean {
  for (let change; (change = side.get(position)); position++) {
    if ((change.after ?? change.before)?.source === source) return true;
  }
  return false;
}

/** Whether `prompt` is as long as the candidate's, and has each changed block in its place. */
export function fitsCandidate(diff: Schemas["TraceDiff"], prompt: Schemas["BlockView"][]) {
  const changed = diff.changes.flatMap(({ after }) =>
    after?.position != null && after.block_kind !== "label" ? { index: after.position - 1, hash: after.hash } : [],
  );
  return (
    prompt.length === diff.unchanged_blocks + changed.length &&
    changed.every(({ index, hash }) => prompt[index]?.hash === hash)
  );
}

export const isOfBlock = (change: Change) => (change.before ?? change.after)?.position != null;
