import { Box, Button, Group, Stack, type MantineStyleProps } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { onAccessChange } from "@/api/access";
import type { Schemas } from "@/api/client";
import { createStore } from "@/lib/store";
import { Snippet } from "@/ui/Snippet";
import { Notice } from "@/ui/Tag";

const secrets = createStore<Schemas["ShownKey"][]>([]);

onAccessChange((change) => change === "signed-out" && secrets.set([]));

const without = (id: string) => secrets.get().filter((secret) => secret.id !== id);

export const showSecret = (secret: Schemas["ShownKey"]) => secrets.set([...without(secret.id), secret]);

export const useHasNewSecrets = () => secrets.useValue().length > 0;

/** The server gives a key's secret only once, so it stays above every page until it is dismissed. */
export function NewSecrets(margins: MantineStyleProps) {
  const shown = secrets.useValue();
  if (shown.length === 0) return null;
  return (
    <Stack {...margins} gap={6} flex="none" mah="45dvh" style={{ overflowY: "auto" }}>
      {shown.map(({ id, name, key }) => (
        <Notice key={id} tone="accent" icon={<KeyRound />}>
          <Stack role="status" gap={6}>
            <b>Copy the key “{name}” now. It is not shown again.</b>
            <Group gap={8}>
              <Box c="var(--mantine-color-text)" maw="100%">
                <Snippet wraps>{key}</Snippet>
              </Box>
              <Button variant="default" size="xs" onClick={() => secrets.set(without(id))}>
                I have copied it
              </Button>
            </Group>
          </Stack>
        </Notice>
      ))}
    </Stack>
  );
}
