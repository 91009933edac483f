import { Autocomplete, Select } from "@mantine/core";
import { useFields } from "@/api/hooks";
import { DIMENSIONS } from "@/filters/dimensions";
import { unique } from "@/lib/lists";
import { useMetricChoices } from "./metrics";

interface Props {
  value: string;
  onChange: (value: string) => void;
}

export function MetricSelect({ value, onChange }: Props) {
  return (
    <Select
      label="Metric"
      maxDropdownHeight={340}
      data={useMetricChoices(value)}
      value={value}
      onChange={(metric) => metric && onChange(metric)}
    />
  );
}

/** These add up calls, and so can be split by what differs between a trace's calls. */
const OF_CALLS = ["cost_usd", "input_tokens", "output_tokens"];

/** What a metric is grouped by. The choices are only the usual ones, so anything can be typed. */
export function ByInput({
  label,
  metric,
  without = [],
  ...input
}: Props & { label: string; metric: string; without?: string[] }) {
  const fields = useFields().data?.fields ?? [];
  const own = fields.map(({ name }) => name).filter((name) => /^(attr|flag|tag)\./.test(name));
  const ofCalls = OF_CALLS.includes(metric) ? ["model", "provider", "agent"] : [];
  const choices = unique([...DIMENSIONS, "topic", ...ofCalls, ...own]).filter((name) => !without.includes(name));
  return (
    <Autocomplete
      {...input}
      label={label}
      placeholder="Such as tenant or attr.KEY"
      spellCheck={false}
      limit={50}
      data={choices}
    />
  );
}
