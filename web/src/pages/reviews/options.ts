// The answers that a score offers, and the keys that give them.

import type { Schemas } from "@/api/client";
import { endsOf } from "./answers";

export interface Option<Value = string> {
  value: Value;
  label: string;
  /** The first is shown. An option with none is reached by the arrows. */
  keys: string[];
}

const DIGITS = [..."1234567890"];

export const PREFERENCES: Option<Schemas["Preferred"]>[] = [
  { value: "first", label: "The first", keys: ["1", "ArrowLeft"] },
  { value: "second", label: "The second", keys: ["2", "ArrowRight"] },
  { value: "neither", label: "About the same", keys: ["0"] },
];

/** A number has none, since it is typed. */
export function optionsOf(score: Schemas["FormScore"]): Option[] {
  switch (score.type) {
    case "boolean":
      return [
        { value: "yes", label: "Yes", keys: ["y", "1"] },
        { value: "no", label: "No", keys: ["n", "0"] },
      ];
    case "choice":
      return (score.choices ?? []).map((value, index) => ({
        value,
        label: value,
        keys: DIGITS.slice(index, index + 1),
      }));
    case "rating":
      return ratings(...endsOf(score));
    case "number":
      return [];
  }
}

function ratings(min: number, max: number): Option[] {
  return Array.from({ length: max - min + 1 }, (_, index) => {
    const value = String(min + index);
    const key = value === "10" && min > 0 ? "0" : value;
    return { value, label: value, keys: DIGITS.includes(key) ? [key] : [] };
  });
}
