import { Select } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { unique } from "@/lib/lists";
import { useView } from "@/lib/view";

/** Where there are several environments, goes to the two latest releases of another. */
export function Environment({ releases, where }: { releases: Schemas["Release"][]; where: string[] }) {
  const [view, change] = useView();
  const names = unique(releases.map(({ environment }) => environment ?? "")).sort();
  if (names.length < 2) return null;
  const choices = names.map((name) => ({ value: `environment=${name}`, label: name || "None named" }));
  const others = (view.where ?? []).filter((filter) => !filter.startsWith("environment="));

  return (
    <Select
      label="Environment"
      w={160}
      placeholder="Not narrowed"
      data={choices}
      value={choices.find(({ value }) => where.includes(value))?.value ?? null}
      onChange={(filter) => filter && change({ where: [...others, filter] })}
    />
  );
}
