import { ActionIcon, Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { WithCode } from "@/ui/WithCode";

const EXAMPLES = "`temperature=0`, `model=gpt-4.1`, `system=…`, `user=…`, `replace=OLD=>NEW` or `without=DOC_ID`";

/** A box for each edit, since a value may have many lines. */
export function Edits({ edits, onChange }: { edits: string[]; onChange: (edits: string[]) => void }) {
  return (
    <Stack gap={6}>
      {edits.map((edit, index) => (
        <Group key={index} gap={4} wrap="nowrap" align="start">
          <Textarea
            size="xs"
            flex={1}
            autosize
            maxRows={12}
            aria-label={`Edit ${index + 1}`}
            placeholder="NAME=VALUE, or nothing to send it as it was"
            spellCheck={false}
            classNames={{ input: "mono" }}
            value={edit}
            onChange={({ target }) => onChange(edits.with(index, target.value))}
          />
          {edits.length > 1 && (
            <ActionIcon aria-label={`Remove edit ${index + 1}`} onClick={() => onChange(edits.toSpliced(index, 1))}>
              <X />
            </ActionIcon>
          )}
        </Group>
      ))}
      <Group gap={8} justify="space-between" align="start">
        <Text c="dimmed" fz="xs" flex="1 1 14rem" style={{ fontVariantLigatures: "none" }}>
          <WithCode text={EXAMPLES} />
        </Text>
        <Button variant="subtle" size="compact-xs" leftSection={<Plus />} onClick={() => onChange([...edits, ""])}>
          Add an edit
        </Button>
      </Group>
    </Stack>
  );
}
