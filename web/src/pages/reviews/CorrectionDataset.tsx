import { Autocomplete } from "@mantine/core";
import { useDatasets } from "@/pages/datasets/queries";

interface Props {
  label: string;
  /** Where corrections go while the box is empty. */
  fallback?: string | null;
  value: string;
  onChange: (name: string) => void;
}

export function CorrectionDataset({ label, fallback, value, onChange }: Props) {
  const names = useDatasets().data?.datasets.map(({ name }) => name) ?? [];
  const isNew = !!value.trim() && !names.includes(value.trim());
  return (
    <Autocomplete
      label={label}
      description={isNew ? "This name makes a new dataset" : "A correction becomes an item’s expected answer"}
      placeholder={fallback ?? "None"}
      data={names}
      openOnFocus={false}
      value={value}
      onChange={onChange}
    />
  );
}
