import type { Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";
import { percent } from "@/lib/format";

export type Label = Schemas["PromptLabel"];

/** Where a label points, as in "version 3, with 10% on 4". */
export function targetOf({ version, canary }: Label) {
  return `version ${version}${canary ? `, with ${percent(canary.share)} on ${canary.version}` : ""}`;
}

/** The traffic of a canary's two versions since the split began, as `gate --canary` chooses it. */
export function cohortsOfCanary({ name, labels, moves }: Schemas["PromptHistory"], label: Label) {
  let began = label.time;
  for (const move of moves.filter((move) => move.label === label.label)) {
    // Raising the share begins no new comparison.
    if (move.version !== label.version || move.canary?.version !== label.canary?.version) break;
    began = move.time;
  }
  // What asked for one of the two by another label, or by its number, was not drawn.
  const others = labels.map((other) => other.label).filter((other) => other !== label.label);
  const undrawn = [...others, "latest", label.version, label.canary?.version];
  return {
    baseline: [filterOn("template_version", `${name}@${label.version}`)],
    candidate: [filterOn("template_version", `${name}@${label.canary?.version}`)],
    where: [`since=${began}`, ...undrawn.map((other) => `attr.prompt_label!=${other}`)],
  };
}
