import { Button, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Dialog } from "@/ui/Dialog";
import { Outcome } from "@/ui/Outcome";

interface Props {
  title: string;
  about: ReactNode;
  /** The words on its button. */
  action: string;
  isReady: boolean;
  change: { error: unknown; isSuccess: boolean; isPending: boolean };
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A few boxes that make one change. A refusal leaves it open. */
export function FormDialog({ title, about, action, isReady, change, onSubmit, onClose, children }: Props) {
  return (
    <Dialog opened size="md" title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <Stack gap="sm">
          <Text c="dimmed">{about}</Text>
          {children}
          {!!change.error && <Outcome of={change} />}
          <Group justify="end" gap={8}>
            <Button variant="default" size="xs" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" size="xs" disabled={!isReady} loading={change.isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
