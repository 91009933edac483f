import { Button, Group, Modal, Text } from "@mantine/core";

interface Props {
  /** How much would be deleted, in the server's words. The dialog is open while there are any. */
  loss: string | undefined;
  onCancel: () => void;
  onConfirm: () => void;
}

/** Asks before stored data is deleted. The focus starts on keeping it, so that a second Enter deletes nothing. */
export function ConfirmLoss({ loss, onCancel, onConfirm }: Props) {
  if (!loss) return null;
  return (
    <Modal opened centered withCloseButton={false} title={<b>Delete stored data?</b>} onClose={onCancel}>
      <Text>{loss.charAt(0).toUpperCase() + loss.slice(1)}.</Text>
      <Group justify="end" gap={8} mt="md">
        <Button data-autofocus variant="default" size="xs" onClick={onCancel}>
          Keep the data
        </Button>
        <Button color="red.9" size="xs" onClick={onConfirm}>
          Delete for good
        </Button>
      </Group>
    </Modal>
  );
}
