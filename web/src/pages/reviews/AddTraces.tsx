import { Button, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { Dialog } from "@/ui/Dialog";
import { FillForm } from "./FillForm";
import { FormFilter } from "./FormFilter";

/** Fills a queue from its own page. */
export function AddTraces({ name }: { name: string }) {
  const [isOpen, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" size="xs" onClick={open}>
        Add traces
      </Button>
      <Dialog opened={isOpen} onClose={close} size="md" title="Add traces">
        <Form name={name} onClose={close} />
      </Dialog>
    </>
  );
}

function Form({ name, onClose }: { name: string; onClose: () => void }) {
  const [where, setWhere] = useState<string[]>([]);
  const [search, setSearch] = useState("");
  return (
    <FillForm name={name} source={{ where, search: search.trim() || undefined }} onClose={onClose}>
      <Text c="dimmed">Each of the latest traces that these find becomes an item.</Text>
      <FormFilter name="Filter" filters={where} onChange={setWhere} />
      <TextInput label="With the text" value={search} onChange={({ target }) => setSearch(target.value)} />
    </FillForm>
  );
}
