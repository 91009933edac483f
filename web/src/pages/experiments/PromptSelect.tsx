import { Select } from "@mantine/core";
import { api, read, type Schemas } from "@/api/client";

/** Its versions, the latest first, each with the labels that are on it. */
const versionsOf = ({ name, version: latest, labels }: Schemas["PromptSummary"]) =>
  Array.from({ length: latest }, (_, index) => {
    const version = latest - index;
    const names = labels.filter((label) => label.version === version).map(({ label }) => label);
    const value = `${name}@${version}`;
    return { value, label: names.length > 0 ? `${value} (${names.join(", ")})` : value };
  });

/** Chooses a version of a prompt that is kept, as `NAME@VERSION`. */
export function PromptSelect({ value, onChange }: { value: string | null; onChange: (prompt: string | null) => void }) {
  const prompts = api.useQuery("get", "/api/v1/prompts", read({}), { staleTime: 0 }).data?.prompts;
  return (
    <Select
      label="Prompt"
      required
      searchable
      limit={200}
      placeholder="Choose a version"
      nothingFoundMessage={prompts?.length === 0 ? "No prompts yet. Save one in the playground." : "No such prompt"}
      data={prompts?.flatMap(versionsOf) ?? []}
      value={value}
      onChange={onChange}
    />
  );
}
