import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useMayReplay } from "@/api/hooks";
import { capitalized, count, moment, plural, shortened, shortId } from "@/lib/format";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { Adopt } from "@/pages/prompts/Adopt";
import { Words } from "@/text/Words";
import { LinkButton } from "@/ui/LinkButton";
import { Panel } from "@/ui/Panel";
import { Figures } from "./Figures";
import { cohortsOf, tracesOf, type Method } from "./filters";
import { TemplateText } from "./TemplateText";

type TemplateVersion = Schemas["TemplateVersion"];

const TRACES_LABELS: Record<Method, string> = {
  version: "Traces",
  release: "Traces of its releases",
  time: "Traces of its period",
};

const COMPARE_LABELS: Record<Method, string> = {
  version: "Was it the template?",
  release: "Compare the releases",
  time: "Compare the periods",
};

/** An inferred version has only its text's hash for a name. An edit with no new version needs that too. */
function nameOf({ version, hash }: TemplateVersion, all: TemplateVersion[]) {
  const text = hash && `text ${shortId(hash)}`;
  if (version == null) return text ?? "no version";
  const isShared = all.filter((other) => other.version === version).length > 1;
  return isShared && text ? `version ${version}, ${text}` : `version ${version}`;
}

interface Props {
  template: Schemas["Template"];
  version: TemplateVersion;
  before?: TemplateVersion;
}

export function factsOf(version: TemplateVersion) {
  const facts = [
    `${moment(version.first_time)} to ${moment(version.last_time)}`,
    version.sampled_traces < version.traces
      ? `about ${plural(version.traces, "trace")}, ${count(version.sampled_traces)} sampled`
      : plural(version.traces, "trace"),
    shortened(version.releases.join(", "), 80),
  ];
  return facts.filter(Boolean).join(" · ");
}

export function VersionLinks({ template, version, before }: Props) {
  const [view] = useView();
  const where = useWhere();
  const traces = tracesOf(template, version);
  const cohorts = before && cohortsOf(template, before, version);
  return (
    <>
      <LinkButton to="/traces/$id" params={{ id: version.example_trace_id }}>
        An example
      </LinkButton>
      {traces && (
        <LinkButton to="/traces" search={scopeOf(view, ...traces.where)}>
          {TRACES_LABELS[traces.method]}
        </LinkButton>
      )}
      {cohorts && (
        <LinkButton
          to="/diagnose"
          search={{ baseline: cohorts.baseline, candidate: cohorts.candidate, where: [...where, ...cohorts.where] }}
        >
          {COMPARE_LABELS[cohorts.method]}
        </LinkButton>
      )}
    </>
  );
}

export function Version({ template, version, before }: Props) {
  const where = useWhere();
  const earlier = before && { version: before, name: nameOf(before, template.versions) };
  const actions = (
    <Group gap={8}>
      <VersionLinks template={template} version={version} before={before} />
      {useMayReplay() && <Adopt name={template.name} version={version} />}
    </Group>
  );

  return (
    <Panel title={capitalized(nameOf(version, template.versions))} level={3} about={factsOf(version)} actions={actions}>
      <Stack gap="sm">
        <Figures version={version} before={earlier} where={where} />
        {earlier && version.words.length > 0 && (
          <div role="group" aria-label="What changed">
            <Text fz="xs" c="dimmed">
              What changed from {earlier.name}
            </Text>
            <Words words={version.words} />
          </div>
        )}
        {version.hash && version.hash === before?.hash && (
          <Text c="dimmed">Its fixed text is the same as that of {earlier?.name}.</Text>
        )}
        <TemplateText version={version} />
        {!tracesOf(template, version) && (
          <Text fz="xs" c="dimmed">
            No filter finds only its traces: neither releases nor times separate it from the other versions.
          </Text>
        )}
      </Stack>
    </Panel>
  );
}
