import { ActionIcon, TextInput } from "@mantine/core";
import { useDisclosure, useTimeout } from "@mantine/hooks";
import { BookmarkCheck, BookmarkPlus } from "lucide-react";
import { useState } from "react";
import { currentAddress } from "@/api/address";
import { api, refresh } from "@/api/client";
import { useDashboards, useMayCurate } from "@/api/hooks";
import { FormDialog } from "@/pages/prompts/FormDialog";

export function SaveViewButton() {
  const [isOpen, dialog] = useDisclosure();
  const [isSaved, setSaved] = useState(false);
  const fade = useTimeout(() => setSaved(false), 3000);
  if (!useMayCurate()) return null;

  function onSaved() {
    dialog.close();
    setSaved(true);
    fade.start();
  }

  return (
    <>
      <ActionIcon aria-label="Save this view" title="Save this view" onClick={dialog.open}>
        {isSaved ? <BookmarkCheck color="var(--good)" /> : <BookmarkPlus />}
      </ActionIcon>
      {isOpen && <SaveView onSaved={onSaved} onClose={dialog.close} />}
    </>
  );
}

function SaveView({ onSaved, onClose }: { onSaved: () => void; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const saved = useDashboards();
  const isTaken = saved.data?.views.some((view) => view.name === name);
  const save = api.useMutation("put", "/api/v1/views/{name}", {
    onSuccess: () => refresh("/api/v1/dashboards").then(onSaved),
  });

  return (
    <FormDialog
      title="Save this view"
      about="This page, with its filters, range and order, for the whole team. It is listed in Dashboards, and Ctrl-K finds it."
      action={isTaken ? "Replace" : "Save"}
      isReady={!!name && !saved.isPending}
      change={save}
      onSubmit={() => save.mutate({ params: { path: { name } }, body: { address: currentAddress() } })}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Name"
        description={isTaken && "A view has this name already."}
        inputWrapperOrder={["label", "input", "description"]}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
    </FormDialog>
  );
}
