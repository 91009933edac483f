import { Button, Popover, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Props {
  label: string;
  warning: ReactNode;
  width?: number;
  size?: "xs" | "compact-xs";
  loading?: boolean;
  onConfirm: () => void;
}

/** A button for what cannot be undone, which asks once more. */
export function Confirm({ label, warning, width = 260, size = "xs", loading, onConfirm }: Props) {
  const [isOpen, { toggle, close }] = useDisclosure();
  return (
    <Popover opened={isOpen} onDismiss={close} width={width} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button variant="default" size={size} loading={loading} onClick={toggle}>
          {label}
        </Button>
      </Popover.Target>
      <Popover.Dropdown maw="calc(100vw - 16px)">
        <Stack gap="xs">
          <Text component="div">{warning}</Text>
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
