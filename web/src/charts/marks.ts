import type { Schemas } from "@/api/client";
import { shortened } from "@/lib/format";
import { unique } from "@/lib/lists";
import type { Steps } from "./steps";

/** In pixels: the width of a label's wider letters, and the least room between two labels. */
const LETTER = 7;
const GAP = 8;

/** `began_time` passes over a release's first few traces. They count here, unless they are far from the rest. */
function startOf({ first_time, began_time, ended_time }: Schemas["Release"]) {
  const first = Date.parse(first_time);
  const began = Date.parse(began_time);
  const near = 60_000 + (Date.parse(ended_time) - began) / 10;
  return began - first <= near ? first : began;
}

/** The steps in which a release began, the latest first, on a plot that is `width` pixels wide. */
export function marksOf(releases: Schemas["Release"][], { times, step }: Steps, width: number) {
  const named = releases.filter(({ release }) => release);
  // One release begins once in each service and environment, so its marks must say which is which.
  const places = (["service", "environment"] as const).filter((key) => unique(named.map((one) => one[key])).length > 1);
  const nameOf = (one: Schemas["Release"], release: string) => {
    const place = places.flatMap((key) => one[key] ?? []).join(", ");
    return place ? `${release} (${place})` : release;
  };

  // What began in the first step may only be where the chart begins.
  const marks = times
    .slice(1)
    .toReversed()
    .flatMap((time) => {
      const begun = named.filter((one) => Math.floor((startOf(one) - time) / step) === 0);
      const [latest, ...others] = begun;
      if (!latest) return [];
      const label =
        nameOf(latest, shortened(latest.release ?? "", 12)) + (others.length > 0 ? ` +${others.length}` : "");
      return [{ time, label, names: begun.map((one) => nameOf(one, one.release ?? "")) }];
    });

  // A label that would run into a later one is left out. Its mark is named under the pointer.
  let free = Infinity;
  return marks.map((mark) => {
    const half = (mark.label.length * LETTER) / 2;
    const at = ((times.indexOf(mark.time) + 0.5) / times.length) * width;
    const middle = Math.min(Math.max(at, half), width - half);
    if (middle + half + GAP > free) return { ...mark, label: undefined, shift: 0 };
    free = middle - half;
    return { ...mark, shift: middle - at };
  });
}
