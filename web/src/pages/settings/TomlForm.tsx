import { Stack, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useDraft } from "./drafts";
import { SaveRow } from "./SaveRow";

interface Props {
  label: string;
  /** What the server has. */
  saved?: string;
  example: string;
  action: string;
  /** It ends once `saved` is up to date. */
  onSave: (text: string) => Promise<unknown>;
}

/** A file that the server checks when it is saved. */
export function TomlForm({ label, saved = "", example, action, onSave }: Props) {
  const draft = useDraft(label);
  const text = (draft.edits.text as string | undefined) ?? saved;
  const save = useMutation({ mutationFn: onSave, onSuccess: (_, text) => draft.forget({ text }) });

  function discard() {
    draft.discard();
    save.reset();
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(text);
      }}
    >
      <Stack gap="sm">
        <Textarea
          aria-label={label}
          autosize
          minRows={7}
          spellCheck={false}
          placeholder={`# For example:\n${example}`}
          classNames={{ input: "mono" }}
          value={text}
          onChange={({ target }) => draft.edit("text", target.value === saved ? undefined : target.value)}
        />
        <SaveRow action={action} isEdited={draft.isEdited} saving={save} onDiscard={discard} />
      </Stack>
    </form>
  );
}
