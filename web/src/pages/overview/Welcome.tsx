import { Chip, Code, Group, Loader, Stack, Text } from "@mantine/core";
import { SERVER_URL } from "@/api/address";
import { useIdentity } from "@/api/hooks";
import { isKeyless } from "@/api/identity";
import { useView } from "@/lib/view";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Snippet } from "@/ui/Snippet";
import { Notice } from "@/ui/Tag";
import { libraries } from "./libraries";

export function Welcome() {
  const [{ tab = "" }, change] = useView();
  const needsKey = !isKeyless(useIdentity().data);
  const all = libraries(SERVER_URL);
  const chosen = Object.hasOwn(all, tab) ? tab : "OpenInference";
  const { install, setUp } = all[chosen]!;

  return (
    <Page title="Send your first trace">
      <Stack maw={860}>
        <Notice tone="accent" icon={<Loader size={14} mt={3} color="var(--accent)" />}>
          <span role="status">Listening at {SERVER_URL}. This page changes when a trace arrives.</span>
        </Notice>
        <Panel title="Choose your library">
          <Stack>
            <Group gap={6} role="radiogroup" aria-label="Library">
              <Chip.Group value={chosen} onChange={(tab) => change({ tab }, { replace: true })}>
                {Object.keys(all).map((name) => (
                  <Chip key={name} value={name} radius={6}>
                    {name}
                  </Chip>
                ))}
              </Chip.Group>
            </Group>
            <Step title="Install it" lines={install} />
            <Step title="Paste this where your application starts" lines={setUp} />
            {needsKey && (
              <Text c="dimmed">
                This server needs a key: set <Code>OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20KEY</Code>.
                OpenLLMetry takes it as <Code>api_key</Code>, Langfuse as <Code>secret_key</Code>, and tellwhy’s SDK as{" "}
                <Code>key</Code>.
              </Text>
            )}
          </Stack>
        </Panel>
        <Panel title="Or look around first" about="with sample traffic that has an incident in it">
          <Snippet>tellwhy demo --listen 127.0.0.1:4319 --grpc-listen 127.0.0.1:0</Snippet>
        </Panel>
      </Stack>
    </Page>
  );
}

function Step({ title, lines }: { title: string; lines: string }) {
  return (
    <Stack role="group" aria-label={title} gap={4}>
      <Text fw={500}>{title}</Text>
      <Snippet wraps>{lines}</Snippet>
    </Stack>
  );
}
