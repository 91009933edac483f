import { MultiSelect, Select, Stack, TextInput } from "@mantine/core";
import { moment } from "@/lib/format";
import { useExperiments } from "./queries";
import { MATCHES, useScoreChoices } from "./useScoreChoices";

interface Props {
  /** As the API's `scores` takes them, such as `exact` or `faithfulness`. */
  value: string[];
  onChange: (scores: string[]) => void;
  /** The experiments that ran on this are offered to the pairwise judge. */
  dataset?: { name: string; version: number };
}

/** How the evaluators that take an argument begin. */
const TEXT = "contains_text=contains:";
const PATTERN = "matches_pattern=regex:";
const PAIRWISE = "pairwise:";

const hasArgument = (score: string) => [TEXT, PATTERN, PAIRWISE].some((start) => score.startsWith(start));

export function EvaluatorPicker({ value, onChange, dataset }: Props) {
  const choices = useScoreChoices();
  const experiments = useExperiments(dataset?.name, 100, !!dataset).data?.experiments ?? [];
  const rivals = experiments.filter(({ dataset_version }) => dataset_version === dataset?.version);

  const argumentOf = (start: string) => value.find((score) => score.startsWith(start))?.slice(start.length) ?? "";
  const setArgument = (start: string, argument: string | null) =>
    onChange([...value.filter((score) => !score.startsWith(start)), ...(argument ? [start + argument] : [])]);

  return (
    <Stack gap="sm">
      <MultiSelect
        label="Scores"
        placeholder="A match, a rubric or a signal"
        searchable
        hidePickedOptions
        nothingFoundMessage="No such score"
        data={choices}
        renderOption={({ option }) => (
          <span>
            {option.value} <span className="muted">{MATCHES.get(option.value)}</span>
          </span>
        )}
        value={value.filter((score) => !hasArgument(score))}
        onChange={(chosen) => onChange([...chosen, ...value.filter(hasArgument)])}
      />
      <div className="columns" style={{ "--column": "11rem" }}>
        <TextInput
          label="Must contain"
          placeholder="Any text"
          value={argumentOf(TEXT)}
          onChange={({ target }) => setArgument(TEXT, target.value)}
        />
        <TextInput
          label="Must match"
          placeholder="A regular expression"
          value={argumentOf(PATTERN)}
          onChange={({ target }) => setArgument(PATTERN, target.value)}
        />
        {rivals.length > 0 && (
          <Select
            label="Judge pairwise against"
            placeholder="No experiment"
            clearable
            clearButtonProps={{ "aria-label": "No pairwise judge" }}
            data={rivals.map(({ id, name, time }) => ({ value: id, label: `${name} (${moment(time)})` }))}
            value={argumentOf(PAIRWISE) || null}
            onChange={(id) => setArgument(PAIRWISE, id)}
          />
        )}
      </div>
    </Stack>
  );
}

/** The same scores for other items, on which the pairwise judge's experiment did not run. */
export const withoutPairwise = (scores: string[]) => scores.filter((score) => !score.startsWith(PAIRWISE));
