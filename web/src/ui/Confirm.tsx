import { Button, Popover, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";

interface Props {
  label: string;
  warning: string;
  loading?: boolean;
  onConfirm: () => void;
}

/** A button for what cannot be undone, which asks once more. */
export function Confirm({ label, warning, loading, onConfirm }: Props) {
  const [isOpen, { toggle, close }] = useDisclosure();
  return (
    <Popover opened={isOpen} onDismiss={close} width={260} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button variant="default" size="xs" loading={loading} onClick={toggle}>
          {label}
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">
          <Text>{warning}</Text>
          <Button
            size="xs"
            onClick={() => {
              close();
              onConfirm();
            }}
          >
            Yes, {label.toLowerCase()}
          </Button>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
