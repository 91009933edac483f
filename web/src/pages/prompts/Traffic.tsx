import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Figures } from "@/pages/templates/Figures";
import { factsOf, VersionLinks } from "@/pages/templates/Version";

interface Props {
  version: Schemas["PromptVersion"];
  templates: Schemas["Template"][];
}

/** The figures of the traces that carry a kept version's name and number, against the version that ran before it. */
export function Traffic({ version, templates }: Props) {
  const number = String(version.version);
  const found = templates.flatMap((template) =>
    template.versions.flatMap((seen, index) => {
      const before = template.versions.slice(index).find((other) => other.version && other.version !== number);
      return seen.version === number ? [{ template, seen, before }] : [];
    }),
  );
  if (found.length === 0) {
    return (
      <Text c="dimmed" fz="xs">
        No trace carries this version.
      </Text>
    );
  }
  return found.map(({ template, seen, before }, index) => (
    <Stack key={index} role="group" aria-label="Its traffic" gap={8}>
      <Figures version={seen} before={before && { version: before, name: `version ${before.version}` }} where={[]} />
      <Group gap={8}>
        <Text c="dimmed" fz="xs" flex="1 1 16rem">
          {[template.service, factsOf(seen)].filter(Boolean).join(" · ")}
        </Text>
        <VersionLinks template={template} version={seen} before={before} />
      </Group>
      {Date.parse(seen.first_time) < Date.parse(version.time) && (
        <Text c="var(--warn)" fz="xs">
          Some of these traces are older than this version. They carry the application’s own number {number}, and may
          have had another text.
        </Text>
      )}
    </Stack>
  ));
}
