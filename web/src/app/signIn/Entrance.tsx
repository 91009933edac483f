import { Center, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { NewSecrets } from "@/pages/settings/NewSecrets";
import { Panel } from "@/ui/Panel";
import { Brand } from "../Brand";

interface Props {
  title: string;
  /** Small print under the panel. */
  footer?: ReactNode;
  children: ReactNode;
}

/** A page for someone who is not yet in the app. */
export function Entrance({ title, footer, children }: Props) {
  return (
    <Center component="main" mih="100dvh" p="md">
      <title>{`${title} · tellwhy`}</title>
      <Stack w={380} maw="100%" align="stretch">
        <Center>
          <Brand />
        </Center>
        <NewSecrets />
        <Panel>
          <Stack p="xs" style={{ overflowWrap: "anywhere" }}>
            <Text component="h1" fz="xl" fw={600}>
              {title}
            </Text>
            {children}
          </Stack>
        </Panel>
        {footer && (
          <Text c="dimmed" ta="center" fz="xs">
            {footer}
          </Text>
        )}
      </Stack>
    </Center>
  );
}
