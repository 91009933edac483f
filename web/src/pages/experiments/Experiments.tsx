import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FlaskConical } from "lucide-react";
import { unique } from "@/lib/lists";
import { useView } from "@/lib/view";
import { useDatasets, useMayExperiment } from "@/pages/datasets/queries";
import { Choice } from "@/ui/Choice";
import { Page } from "@/ui/Page";
import { ExperimentList } from "./ExperimentList";
import { StartExperiment } from "./StartExperiment";

export default function Experiments() {
  const [{ dataset }, change] = useView();
  const [isStarting, starting] = useDisclosure();
  const names = useDatasets().data?.datasets.map(({ name }) => name) ?? [];
  const actions = (
    <>
      <Choice
        label="Dataset"
        placeholder="any"
        w={250}
        clearable
        searchable
        data={unique(dataset ? [...names, dataset] : names)}
        value={dataset}
        onChange={(dataset) => change({ dataset })}
      />
      {useMayExperiment() && (
        <Button size="xs" leftSection={<FlaskConical />} onClick={starting.open}>
          Run an experiment
        </Button>
      )}
    </>
  );
  return (
    <Page title="Experiments" about="A prompt or your own function, run on a dataset and scored" actions={actions}>
      <ExperimentList key={dataset} dataset={dataset} />
      <StartExperiment opened={isStarting} onClose={starting.close} dataset={dataset} />
    </Page>
  );
}
