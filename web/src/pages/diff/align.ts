// A diff lists only the blocks that changed, with their places. This sets them among the rest, in two columns.

import type { Schemas } from "@/api/client";
import { applicationCalls } from "@/pages/trace/spans";

type Change = Schemas["Change"];
type Block = Schemas["BlockView"];

export type Row = { same: (Block | undefined)[] } | { left?: Change; right?: Change };

/** `prompt` is the candidate's, and gives the unchanged blocks their text. */
export function align(diff: Schemas["TraceDiff"], prompt: Block[]): Row[] {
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
      if (last && "same" in last) last.same.push(prompt[now - 1]);
      else rows.push({ same: [prompt[now - 1]] });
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

export const isOfBlock = (change: Change) => (change.before ?? change.after)?.position != null;

/** The blocks of a trace as the server numbers them: all that its models were shown, a resent message once. */
export function promptOf(trace: Schemas["TraceView"]): Block[] {
  const calls = applicationCalls(trace.spans);
  const billed = calls.filter((span) => !span.repeats);
  const mostInOneCall = new Map<string, number>();
  const prompt: Block[][] = [];
  for (const call of billed.some((span) => span.prompt_hash) ? billed : calls) {
    const inThisCall = new Map<string, number>();
    for (const { role, blocks } of [...call.tools.map((tool) => ({ role: "", blocks: [tool] })), ...call.input]) {
      const key = role + blocks.map((block) => block.hash).join();
      const times = (inThisCall.get(key) ?? 0) + 1;
      inThisCall.set(key, times);
      if (times <= (mostInOneCall.get(key) ?? 0)) continue;
      mostInOneCall.set(key, times);
      prompt.push(blocks);
    }
  }
  const firstInput = trace.spans.find((span) => span.input.length > 0)?.input.flatMap(({ blocks }) => blocks) ?? [];
  return (prompt.length > 0 ? prompt.flat() : firstInput).filter((block) => block.kind !== "label");
}
