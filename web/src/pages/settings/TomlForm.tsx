import { Stack, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Conflict } from "./Conflict";
import { useDraft } from "./drafts";
import { SaveRow } from "./SaveRow";

interface Props {
  label: string;
  /** What the server has. */
  saved?: string;
  example: string;
  action: string;
  /** `replaces` is the text that the edit began from. It ends once `saved` is up to date. */
  onSave: (text: string, replaces: string) => Promise<unknown>;
}

/** A file that the server checks when it is saved. */
export function TomlForm({ label, saved = "", example, action, onSave }: Props) {
  const draft = useDraft(label);
  const text = (draft.edits.text as string | undefined) ?? saved;
  const began = draft.edits.began as string | undefined;
  const save = useMutation({
    mutationFn: (edit: { text: string; replaces: string }) => onSave(edit.text, edit.replaces),
    onSuccess: (_, { text, replaces }) => draft.forget({ text, began: replaces }),
  });
  const hasConflict = began !== undefined && began !== saved && !save.isPending;

  function edit(text: string) {
    if (text === saved) return draft.discard();
    draft.edit("began", began ?? saved);
    draft.edit("text", text);
  }

  function replace() {
    draft.edit("began", saved);
    save.mutate({ text, replaces: saved });
  }

  function discard() {
    draft.discard();
    save.reset();
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate({ text, replaces: began ?? saved });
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
          onChange={({ target }) => edit(target.value)}
        />
        {hasConflict ? (
          <Conflict theirs={saved} onKeep={discard} onReplace={replace} />
        ) : (
          <SaveRow action={action} isEdited={draft.isEdited} saving={save} onDiscard={discard} />
        )}
      </Stack>
    </form>
  );
}
