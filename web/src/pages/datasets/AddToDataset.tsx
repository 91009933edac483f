import { Button, Checkbox, Group, Stack, Text, TextInput, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Table2 } from "lucide-react";
import { useState } from "react";
import { onAccessChange } from "@/api/access";
import type { Schemas } from "@/api/client";
import { useMayReplay } from "@/api/hooks";
import { readAmount } from "@/lib/numbers";
import { createStore } from "@/lib/store";
import { Dialog } from "@/ui/Dialog";
import { Outcome } from "@/ui/Outcome";
import { DatasetName } from "./DatasetName";
import { Edited } from "./Edited";
import { useEditDataset } from "./queries";
import { SplitInput } from "./SplitInput";

/** Traces or spans by their ids, the traces that a filter finds, or whole items. */
type Source = Pick<Schemas["ItemChanges"], "traces" | "where" | "search" | "items">;

interface Props extends ButtonProps {
  source: Source;
  label?: string;
}

/** People add one trace after another to the same dataset. */
const lastDataset = createStore("");
onAccessChange(() => lastDataset.set(""));

/** The button, and its dialog. A key that may not read traces' text is shown neither. */
export function AddToDataset({ source, label = "Add to dataset", ...button }: Props) {
  const [isOpen, { open, close }] = useDisclosure();
  if (!useMayReplay()) return null;
  return (
    <>
      <Button variant="default" size="xs" leftSection={<Table2 />} onClick={open} {...button}>
        {label}
      </Button>
      <Dialog opened={isOpen} onClose={close} size="md" title="Add to a dataset">
        <Form source={source} onClose={close} />
      </Dialog>
    </>
  );
}

function Form({ source, onClose }: { source: Source; onClose: () => void }) {
  const [name, setName] = useState(lastDataset.get);
  const [split, setSplit] = useState("");
  const [typedLimit, setTypedLimit] = useState("");
  const [isExpected, setExpected] = useState(false);
  const limit = readAmount(typedLimit, "count");
  const edit = useEditDataset();

  function add() {
    const body = { ...source, split: split.trim() || undefined, limit: limit.value, answer_is_expected: isExpected };
    edit.mutate({ params: { path: { name: name.trim() } }, body }, { onSuccess: ({ name }) => lastDataset.set(name) });
  }

  if (edit.data) {
    return (
      <Stack gap="sm">
        <Edited edited={edit.data} />
        <Button autoFocus size="xs" ml="auto" onClick={onClose}>
          Done
        </Button>
      </Stack>
    );
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        add();
      }}
    >
      <Stack gap="sm">
        {source.where && <Text style={{ overflowWrap: "anywhere" }}>{describe(source)}</Text>}
        <DatasetName value={name} onChange={setName} />
        <SplitInput dataset={name} value={split} onChange={setSplit} />
        {source.where && (
          <TextInput
            label="Traces, at most"
            placeholder="200"
            value={typedLimit}
            error={limit.problem}
            onChange={({ target }) => setTypedLimit(target.value)}
          />
        )}
        {!source.items && (
          <Checkbox
            label="The recorded answer is the expected one"
            description="Leave this off for a bad answer, which is then kept in the item’s metadata"
            checked={isExpected}
            onChange={({ target }) => setExpected(target.checked)}
          />
        )}
        {edit.error && <Outcome of={edit} />}
        <Group justify="end">
          <Button type="submit" size="xs" disabled={!name.trim() || !!limit.problem} loading={edit.isPending}>
            Add
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function describe({ where = [], search }: Source) {
  const filters = [...(where ?? []), ...(search ? [`the text “${search}”`] : [])];
  return `Each of the latest traces${filters.length > 0 ? ` with ${filters.join(" and ")}` : ""} becomes an item.`;
}
