import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Dialog } from "@/ui/Dialog";
import { ItemForm } from "./ItemForm";

export function AddItem({ dataset, onDone }: { dataset?: string; onDone: (edited: Schemas["DatasetEdited"]) => void }) {
  const [isOpen, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" size="xs" leftSection={<Plus />} onClick={open}>
        Add an item
      </Button>
      <Dialog opened={isOpen} onClose={close} size="xl" title="Add an item">
        <ItemForm
          dataset={dataset}
          onDone={(edited) => {
            close();
            onDone(edited);
          }}
        />
      </Dialog>
    </>
  );
}
