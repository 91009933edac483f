import { Code } from "@mantine/core";
import { FileClock } from "lucide-react";
import { api, read } from "@/api/client";
import { groupOf, useBill, useScores } from "@/api/hooks";
import { useScoreNames } from "@/lib/scores";
import { useView } from "@/lib/view";
import { Choice } from "@/ui/Choice";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { Version } from "./Version";

export default function Templates() {
  const [view, change] = useView();
  const list = api.useQuery("get", "/api/v1/fields/values", read({ field: "template", limit: 500 }));
  const names = list.data?.values.map(({ value }) => value) ?? [];
  const template = view.template ?? names[0];

  return (
    <Page
      title="Templates"
      about="Each version, what it changed, and how quality and cost moved"
      actions={
        template && (
          <Choice
            label="Template"
            w={260}
            searchable
            data={names}
            value={template}
            onChange={(template) => change({ template })}
          />
        )
      }
    >
      <Loaded query={list}>{() => (template ? <History key={template} template={template} /> : <NoVersions />)}</Loaded>
    </Page>
  );
}

function History({ template }: { template: string }) {
  const where = [`template=${template}`];
  const list = api.useQuery("get", "/api/v1/fields/values", read({ field: "template_version", where, limit: 500 }));
  const bills = useBill(["template_version"], where).data?.rows ?? [];
  const scores = useScores("template_version", where).data?.scores ?? [];
  const names = useScoreNames(scores).slice(0, 2);

  const versions = (list.data?.values ?? [])
    .toSorted((a, b) => Date.parse(b.first_time) - Date.parse(a.first_time))
    .map((version) => ({
      ...version,
      bill: bills.find((row) => groupOf(row, "template_version") === version.value),
      scores: scores.filter(({ group }) => group === version.value),
    }));

  return (
    <Loaded query={list}>
      {() =>
        versions.length === 0 ? (
          <NoVersions />
        ) : (
          <Paged items={versions} size={4}>
            {(version, index) => (
              <Version key={version.value} where={where} names={names} version={version} before={versions[index + 1]} />
            )}
          </Paged>
        )
      }
    </Loaded>
  );
}

function NoVersions() {
  return (
    <Panel>
      <Empty icon={FileClock} title="No template versions yet">
        Set <Code>prompt_template_id</Code> and <Code>prompt_template_version</Code> on any span of a trace.
      </Empty>
    </Panel>
  );
}
