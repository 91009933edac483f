import { Autocomplete } from "@mantine/core";
import { plural } from "@/lib/format";
import { useDatasets } from "./queries";

/** The name of a dataset that there is, or of one to make. */
export function DatasetName({ value, onChange }: { value: string; onChange: (name: string) => void }) {
  const datasets = useDatasets().data?.datasets ?? [];
  const known = datasets.find(({ name }) => name === value.trim());
  const about = known ? `It has ${plural(known.item_count, "item")}` : "A new name makes a new dataset";
  return (
    <Autocomplete
      data-autofocus
      required
      label="Dataset"
      description={about}
      data={datasets.map(({ name }) => name)}
      openOnFocus={false}
      value={value}
      onChange={onChange}
    />
  );
}
