import { Autocomplete, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { FormDialog } from "./FormDialog";
import { refreshPrompts, usePrompts } from "./queries";

interface Props {
  title: string;
  about: string;
  /** The name that it offers. */
  name?: string;
  /** A definition, or the call to take one from. */
  source: Pick<Schemas["NewPrompt"], "definition" | "trace_id" | "span_id">;
  onSaved: (version: Schemas["PromptVersion"]) => void;
  onClose: () => void;
}

/** Adds a version to a prompt, which may be a new one. */
export function SaveVersion({ title, about, name: offered = "", source, onSaved, onClose }: Props) {
  const prompts = usePrompts().data?.prompts ?? [];
  const [name, setName] = useState(offered);
  const [message, setMessage] = useState("");
  const save = api.useMutation("post", "/api/v1/prompts", {
    async onSuccess(version) {
      await refreshPrompts();
      onSaved(version);
    },
  });
  const kept = prompts.find((prompt) => prompt.name === name.trim());

  return (
    <FormDialog
      title={title}
      about={about}
      action="Save"
      isReady={!!name.trim()}
      change={save}
      onSubmit={() => save.mutate({ body: { ...source, name, message: message.trim() || undefined } })}
      onClose={onClose}
    >
      <Autocomplete
        label="Prompt"
        description={kept ? `It follows version ${kept.version}` : "A new prompt"}
        data={prompts.map(({ name }) => name)}
        limit={8}
        openOnFocus={false}
        value={name}
        onChange={setName}
      />
      <TextInput
        label="Message"
        description="What it changes, and why"
        data-autofocus={offered ? true : undefined}
        value={message}
        onChange={({ target }) => setMessage(target.value)}
      />
    </FormDialog>
  );
}
