import { Button, Group } from "@mantine/core";
import { Outcome } from "@/ui/Outcome";
import { Tag } from "@/ui/Tag";

interface Props {
  action: string;
  isEdited: boolean;
  saving: { error: unknown; isSuccess: boolean; isPending: boolean };
  onDiscard: () => void;
}

/** The foot of a form: its button, and whether what it shows is in force. */
export function SaveRow({ action, isEdited, saving, onDiscard }: Props) {
  return (
    <Group gap={8}>
      <Button type="submit" size="xs" disabled={!isEdited} loading={saving.isPending}>
        {action}
      </Button>
      {isEdited && (
        <>
          <Button variant="default" size="xs" disabled={saving.isPending} onClick={onDiscard}>
            Discard
          </Button>
          <Tag tone="warn">Unsaved</Tag>
        </>
      )}
      {(!!saving.error || !isEdited) && <Outcome of={saving} />}
    </Group>
  );
}
