import { Center, Stack, Text } from "@mantine/core";
import { Inbox, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, action, children }: Props) {
  return (
    <Stack align="center" gap={6} px="md" py={32} ta="center">
      <Center w={36} h={36} bdrs={10} bg="var(--raised)" c="dimmed">
        <Icon />
      </Center>
      <Text fw={600}>{title}</Text>
      <Text c="dimmed" maw={460} style={{ overflowWrap: "anywhere" }}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}
