import { Chip, Code, Group, Loader, Stack, Text } from "@mantine/core";
import { hasKey } from "@/api/client";
import { useView } from "@/lib/view";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Snippet } from "@/ui/Snippet";
import { Notice } from "@/ui/Tag";
import { setUps } from "./libraries";

export function Welcome() {
  const [{ tab = "OpenInference" }, change] = useView();
  const lines = setUps(location.origin);

  return (
    <Page title="Send your first trace">
      <Stack maw={860}>
        <Notice tone="accent" icon={<Loader size={14} mt={3} color="var(--accent)" />}>
          <span role="status">Listening at {location.origin}. This page changes when a trace arrives.</span>
        </Notice>
        <Panel title="Choose your library" about="and paste its lines where your application starts">
          <Stack>
            <Group gap={6} role="radiogroup" aria-label="Library">
              <Chip.Group value={tab} onChange={(tab) => change({ tab }, { replace: true })}>
                {Object.keys(lines).map((name) => (
                  <Chip key={name} value={name} radius={6}>
                    {name}
                  </Chip>
                ))}
              </Chip.Group>
            </Group>
            <Snippet>{lines[tab] ?? ""}</Snippet>
            {hasKey() && (
              <Text c="dimmed">
                This server needs a key: set <Code>OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20KEY</Code>.
                OpenLLMetry takes it as <Code>api_key</Code>, and Langfuse as <Code>secret_key</Code>.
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
