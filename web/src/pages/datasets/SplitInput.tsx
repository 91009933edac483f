import { Autocomplete } from "@mantine/core";
import { useDatasets } from "./queries";

interface Props {
  dataset: string;
  description?: string;
  readOnly?: boolean;
  value: string;
  onChange: (split: string) => void;
}

export function SplitInput({ dataset, ...props }: Props) {
  const splits = useDatasets().data?.datasets.find(({ name }) => name === dataset.trim())?.splits ?? {};
  return <Autocomplete label="Split" placeholder="None" data={Object.keys(splits)} openOnFocus={false} {...props} />;
}
