import { Button } from "@mantine/core";
import { useState } from "react";
import { StartExperiment } from "@/pages/experiments/StartExperiment";
import { SaveVersion } from "@/pages/prompts/SaveVersion";
import { definitionOf, isEdited, problemIn, referenceOf, type Variant } from "./variant";

interface Props {
  variant: Variant;
  /** The application's name for the opened call's template. */
  template?: string;
  /** What an experiment starts from. */
  experiment: { dataset?: string; split?: string; scores: string[] };
  onSaved: (changes: Pick<Variant, "saved" | "prompt">) => void;
}

export function VariantSaving({ variant, template, experiment, onSaved }: Props) {
  const [dialog, setDialog] = useState<"version" | "experiment">();
  const close = () => setDialog(undefined);
  const { fields, prompt } = variant;
  const problem = problemIn(fields);
  const definition = definitionOf(fields);
  // An experiment on a kept version names it.
  const task = prompt && !isEdited(variant) ? { prompt: referenceOf(variant) } : { definition };
  const button = { variant: "default", size: "xs", disabled: !!problem, title: problem };

  return (
    <>
      <Button {...button} onClick={() => setDialog("version")}>
        Save as a version
      </Button>
      <Button {...button} onClick={() => setDialog("experiment")}>
        Run as an experiment
      </Button>
      {dialog === "version" && (
        <SaveVersion
          title={`Save variant ${variant.letter}`}
          about="No label moves, so an application that fetches by label goes on as it was."
          name={prompt?.name ?? template}
          source={{ definition }}
          onSaved={({ name, version }) => {
            onSaved({ saved: fields, prompt: { name, version } });
            close();
          }}
          onClose={close}
        />
      )}
      {dialog === "experiment" && <StartExperiment opened onClose={close} {...task} {...experiment} />}
    </>
  );
}
