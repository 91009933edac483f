import { Autocomplete, Checkbox, Group, NumberInput, Select } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { shortened } from "@/lib/format";
import { useView } from "@/lib/view";
import { FormDialog } from "./FormDialog";
import { targetOf, type Label } from "./targets";
import { refreshPrompts } from "./queries";

const USUAL_LABELS = ["production", "staging"];

interface Props {
  history: Schemas["PromptHistory"];
  /** Without one, it adds a label. */
  label?: Label;
  onClose: () => void;
}

export function MoveLabel({ history: { name, versions, labels }, label, onClose }: Props) {
  const latest = versions[0]?.version ?? 1;
  // A comparison leads here with the version that won.
  const [view] = useView();
  const linked = versions.find(({ version }) => String(version) === view.version)?.version;
  const unused = USUAL_LABELS.filter((usual) => !labels.some(({ label }) => label === usual));
  const [typedName, setTypedName] = useState(label?.label ?? unused[0] ?? "");
  const [version, setVersion] = useState(linked ?? label?.version ?? latest);
  const [wantsCanary, setWantsCanary] = useState(!!label?.canary && label.canary.version !== linked);
  const [canaryVersion, setCanaryVersion] = useState(label?.canary?.version ?? latest);
  const [percent, setPercent] = useState<number | string>(Number((100 * (label?.canary?.share ?? 0.1)).toFixed(4)));
  const move = api.useMutation("put", "/api/v1/prompts/{name}/labels/{label}", {
    onSuccess: () => refreshPrompts().then(onClose),
  });

  const labelName = typedName.trim().toLowerCase();
  const namesake = label ? undefined : labels.find(({ label }) => label === labelName);
  const canary = wantsCanary ? { version: canaryVersion, share: Number(percent) / 100 } : undefined;
  const isSameVersion = canary?.version === version;
  const isBadShare = !!canary && !(canary.share > 0 && canary.share < 1);
  // A label may be on a version that is older than those listed.
  const messages = new Map(versions.map(({ version, message }) => [version, message && shortened(message, 50)]));
  const choices = [...new Set([...messages.keys(), version, canaryVersion])].map((number) => ({
    value: String(number),
    label: [`Version ${number}`, messages.get(number)].filter(Boolean).join(": "),
  }));

  /** Choosing the canary's version promotes it. */
  function chooseVersion(chosen: number) {
    setVersion(chosen);
    if (chosen === canary?.version) setWantsCanary(false);
  }

  return (
    <FormDialog
      title={label ? `Move ${label.label}` : "Add a label"}
      about="Applications get the new version when they next refresh the prompt."
      action={label || namesake ? "Move the label" : "Add the label"}
      isReady={!!labelName && !isSameVersion && !isBadShare}
      change={move}
      onSubmit={() => move.mutate({ params: { path: { name, label: labelName } }, body: { version, canary } })}
      onClose={onClose}
    >
      {!label && (
        <Autocomplete
          label="Label"
          description={namesake && `It is now on ${targetOf(namesake)}`}
          data={unused}
          value={typedName}
          onChange={setTypedName}
        />
      )}
      <Select label="Version" data={choices} value={String(version)} onChange={(to) => chooseVersion(Number(to))} />
      {latest > 1 && (
        <Checkbox
          label="Give a share of the sessions another version, as a canary"
          checked={wantsCanary}
          onChange={({ target }) => setWantsCanary(target.checked)}
        />
      )}
      {wantsCanary && (
        <Group gap={8} align="start" wrap="nowrap">
          <Select
            label="Canary’s version"
            flex={1}
            data={choices}
            value={String(canaryVersion)}
            error={isSameVersion && "Choose another version than the label’s"}
            onChange={(to) => setCanaryVersion(Number(to))}
          />
          <NumberInput
            label="Share, in %"
            w={130}
            hideControls
            allowNegative={false}
            value={percent}
            error={isBadShare && "Over 0, under 100"}
            onChange={setPercent}
          />
        </Group>
      )}
    </FormDialog>
  );
}
