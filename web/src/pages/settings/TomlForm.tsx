import { Button, Group, Stack, Textarea } from "@mantine/core";
import { useState } from "react";
import { Outcome } from "@/ui/Outcome";

interface Props {
  label: string;
  start?: string;
  example: string;
  action: string;
  saving: { error: unknown; isSuccess: boolean; isPending: boolean };
  onSave: (text: string) => void;
}

/** A file that the server checks when it is saved. */
export function TomlForm({ label, start = "", example, action, saving, onSave }: Props) {
  const [text, setText] = useState(start);
  return (
    <Stack gap="sm">
      <Textarea
        aria-label={label}
        autosize
        minRows={7}
        spellCheck={false}
        placeholder={`# For example:\n${example}`}
        classNames={{ input: "mono" }}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Group>
        <Button size="xs" disabled={text === start} loading={saving.isPending} onClick={() => onSave(text)}>
          {action}
        </Button>
        <Outcome of={saving} />
      </Group>
    </Stack>
  );
}
