import type { Schemas } from "@/api/client";

/** TOML reads JSON's strings, and lists of them. */
export function tomlOf({ name, about = "trace", needs, shows, task, levels, labels = [] }: Schemas["Rubric"]) {
  const lines = Object.entries({ name, about, needs, shows, task, levels, labels })
    .filter(([, value]) => value.length > 0)
    .map(([key, value]) => `${key} = ${JSON.stringify(value, null, key === "levels" ? 2 : undefined)}\n`);
  return lines.join("");
}
