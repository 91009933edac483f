import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useMayReplay } from "@/api/hooks";
import { moment, percent } from "@/lib/format";
import { whyMissing } from "@/text/Missing";
import { Words } from "@/text/Words";
import { Facts } from "@/ui/Facts";
import { Fold } from "@/ui/Fold";
import { LinkButton } from "@/ui/LinkButton";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { Definition } from "./Definition";
import type { Label } from "./targets";
import { Traffic } from "./Traffic";

interface Props {
  version: Schemas["PromptChange"];
  labels: Label[];
  /** The traffic that carries the prompt's name, a template for each service. Undefined until it is known. */
  templates?: Schemas["Template"][];
}

/** Of what stayed the same, only the two lines on each side of an edit. The whole prompt follows the diff. */
function nearEdits(words: Schemas["Words"], index: number, all: Schemas["Words"][]) {
  const lines = words.text.split("\n");
  if (words.edit === "added" || words.edit === "removed" || lines.length <= 5) return words;
  const afterEdit = index > 0 ? lines.slice(0, 2) : [];
  const beforeEdit = index < all.length - 1 ? lines.slice(-2) : [];
  return { ...words, text: [...afterEdit, "⋯", ...beforeEdit].join("\n") };
}

export function KeptVersion({ version, labels, templates }: Props) {
  const about = (
    <Group gap={6}>
      {version.labels.map((label) => (
        <Tag key={label} tone="accent">
          {label}
        </Tag>
      ))}
      {labels.map(
        ({ label, canary }) =>
          canary?.version === version.version && (
            <Tag key={label} tone="warn">
              {percent(canary.share)} of {label}
            </Tag>
          ),
      )}
      {moment(version.time)} · {version.author}
    </Group>
  );
  const open = useMayReplay() && (
    <LinkButton to="/playground" search={{ prompt: `${version.name}@${version.version}` }}>
      Open in the playground
    </LinkButton>
  );

  return (
    <Panel title={`Version ${version.version}`} about={about} actions={open}>
      <Stack gap="sm">
        {version.message && <Text style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>{version.message}</Text>}
        {templates && <Traffic version={version} templates={templates} />}
        {version.words.length > 0 && (
          <div role="group" aria-label="What changed">
            <Fold title={`What changed from version ${version.version - 1}`}>
              <Words words={version.words.map(nearEdits)} />
            </Fold>
          </div>
        )}
        <Definition definition={version} />
        <Extras version={version} />
        {version.is_withheld && <Text c="dimmed">{whyMissing("withheld")}.</Text>}
      </Stack>
    </Panel>
  );
}

/** What the application keeps with a prompt, and no model is sent. */
function Extras({ version: { tags = [], config } }: { version: Schemas["PromptExtras"] }) {
  const written = JSON.stringify(config ?? {});
  if (tags.length === 0 && written === "{}") return null;
  return (
    <Facts
      facts={[
        ["Tags", tags.join(", ")],
        ["Config", written !== "{}" && written],
      ]}
    />
  );
}
