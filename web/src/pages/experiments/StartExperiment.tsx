import { Button, Group, Select, Stack, TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { count } from "@/lib/format";
import { useDatasets } from "@/pages/datasets/queries";
import { Dialog } from "@/ui/Dialog";
import { Outcome } from "@/ui/Outcome";
import { Estimate, usePlan } from "./Estimate";
import { EvaluatorPicker, withoutPairwise } from "./EvaluatorPicker";
import { PromptSelect } from "./PromptSelect";
import { refreshExperiments, useExperiments } from "./queries";
import { useAmount } from "./useAmount";
import { useLimits } from "./useLimits";
import { useScoreChoices } from "./useScoreChoices";

interface Props {
  opened: boolean;
  onClose: () => void;
  /** `NAME@VERSION` or `NAME@LABEL`. With neither this nor a `definition`, the dialog asks for one. */
  prompt?: string;
  /** A prompt that is not saved. */
  definition?: Schemas["PromptDefinition"];
  /** The name of the dataset that is chosen at first. */
  dataset?: string;
  /** A version of that dataset, with its splits, to run on in place of the latest. */
  pinned?: Schemas["Dataset"];
  split?: string;
  /** The scores that are chosen at first. By default, those of the dataset's latest experiment. */
  scores?: string[];
  /** By default, the experiment's page opens. */
  onStart?: (experiment: Schemas["Experiment"]) => void;
}

/** Asks what to run, says what it would cost, and starts it. */
export function StartExperiment(props: Props) {
  return (
    <Dialog opened={props.opened} onClose={props.onClose} title="Run an experiment">
      <Form {...props} />
    </Dialog>
  );
}

/** Two experiments are compared on the scores that they share. */
function useEarlierScores(dataset: string | null) {
  const latest = useExperiments(dataset ?? undefined, 100, !!dataset).data?.experiments[0];
  const choices = useScoreChoices().flatMap(({ items }) => items);
  return latest?.dataset === dataset ? choices.filter((name) => Object.hasOwn(latest.evaluators, name)) : [];
}

function Form({ definition, pinned, onClose, onStart, ...given }: Props) {
  const navigate = useNavigate();
  const datasets = useDatasets().data?.datasets;
  const [name, setName] = useState("");
  const [prompt, setPrompt] = useState(given.prompt ?? null);
  const [model, setModel] = useState("");
  const [datasetName, setDatasetName] = useState(pinned?.name ?? given.dataset ?? null);
  const [split, setSplit] = useState(given.split ?? null);
  const [chosenScores, setScores] = useState(given.scores);
  const earlierScores = useEarlierScores(datasetName);
  const scores = chosenScores ?? earlierScores;
  const repeat = useAmount("count");
  const first = useAmount("count");
  const limits = useLimits();

  const dataset = pinned ?? datasets?.find(({ name }) => name === datasetName);
  const task = definition ? { definition } : prompt && { prompt, model: model.trim() || undefined };
  const asked =
    dataset && task && !repeat.problem && !first.problem
      ? {
          ...task,
          dataset: `${dataset.name}@${dataset.version}`,
          split,
          scores,
          repeat: repeat.value,
          first: first.value,
        }
      : undefined;
  const plan = usePlan(asked);
  const usualName = definition ? "playground" : (prompt?.replace(/@(?=\d+$)/, " v").replace("@", " ") ?? "");

  const start = api.useMutation("post", "/api/v1/experiments", {
    onSuccess(experiment) {
      void refreshExperiments();
      onClose();
      if (onStart) onStart(experiment);
      else void navigate({ to: "/experiments/$id", params: { id: experiment.id } });
    },
  });

  function chooseDataset(name: string | null) {
    setDatasetName(name);
    setSplit(null);
    setScores(chosenScores && withoutPairwise(chosenScores));
  }

  return (
    <Stack gap="sm">
      <TextInput
        data-autofocus
        label="Name"
        placeholder={usualName}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      {!definition && (
        <div className="columns" style={{ "--column": "12rem" }}>
          {given.prompt ? (
            <TextInput label="Prompt" readOnly value={given.prompt} />
          ) : (
            <PromptSelect value={prompt} onChange={setPrompt} />
          )}
          <TextInput
            label="Model"
            placeholder="The prompt’s own"
            value={model}
            onChange={({ target }) => setModel(target.value)}
          />
        </div>
      )}
      <div className="columns" style={{ "--column": "12rem" }}>
        {pinned ? (
          <TextInput label="Dataset" readOnly value={`${pinned.name}@${pinned.version}`} />
        ) : (
          <Select
            label="Dataset"
            required
            searchable
            placeholder="Choose one"
            nothingFoundMessage={
              datasets?.length === 0 ? "No datasets yet. Make one under Datasets." : "No such dataset"
            }
            data={datasets?.map(({ name }) => name) ?? []}
            value={datasetName}
            onChange={chooseDataset}
          />
        )}
        <Select
          label="Split"
          placeholder="All items"
          clearable
          clearButtonProps={{ "aria-label": "All items" }}
          nothingFoundMessage="It has no splits"
          data={Object.entries(dataset?.splits ?? {}).map(([value, items]) => ({
            value,
            label: `${value} (${count(items)})`,
          }))}
          value={split}
          onChange={setSplit}
        />
      </div>
      <EvaluatorPicker value={scores} onChange={setScores} dataset={dataset} />
      <div className="columns" style={{ "--column": "8rem" }}>
        <TextInput label="Repetitions" placeholder="1" {...repeat.props} />
        <TextInput label="Items, at most" placeholder="All" {...first.props} />
        {limits.inputs}
      </div>
      <Estimate plan={plan} />
      {start.error && <Outcome of={start} />}
      <Group justify="end">
        {asked && scores.length === 0 && (
          <span className="muted">With no score, only cost and latency can be compared.</span>
        )}
        <Button
          size="xs"
          disabled={!plan.isCurrent || !!limits.problem}
          loading={start.isPending}
          onClick={() =>
            asked && start.mutate({ body: { ...asked, name: name.trim() || usualName, limits: limits.value } })
          }
        >
          Start
        </Button>
      </Group>
    </Stack>
  );
}
