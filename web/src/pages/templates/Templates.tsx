import { Code } from "@mantine/core";
import { FileClock } from "lucide-react";
import { api, read } from "@/api/client";
import { groupOf, useBill, useScores } from "@/api/hooks";
import { count } from "@/lib/format";
import { useScoreNames } from "@/lib/scores";
import { useView } from "@/lib/view";
import { OtherScores } from "@/pages/scores/OtherScores";
import { Choice } from "@/ui/Choice";
import { Empty } from "@/ui/Empty";
import { LeftOut } from "@/ui/LeftOut";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { Version } from "./Version";

const MOST_TEMPLATES = 2000;
const MOST_VERSIONS = 2000;
const MOST_SCORES = 2;

export default function Templates() {
  const [view, change] = useView();
  const list = api.useQuery("get", "/api/v1/fields/values", read({ field: "template", limit: MOST_TEMPLATES }));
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
      {list.data?.more && (
        <LeftOut>
          Only the {count(MOST_TEMPLATES)} commonest templates are listed. For another, add ?template=NAME to the
          address.
        </LeftOut>
      )}
      <Loaded query={list}>{() => (template ? <History key={template} template={template} /> : <NoVersions />)}</Loaded>
    </Page>
  );
}

function History({ template }: { template: string }) {
  const where = [`template=${template}`];
  const list = api.useQuery(
    "get",
    "/api/v1/fields/values",
    read({ field: "template_version", where, limit: MOST_VERSIONS }),
  );
  const bills = useBill(["template_version"], where).data?.rows ?? [];
  const scores = useScores("template_version", where).data?.scores ?? [];
  const names = useScoreNames(scores);

  const versions = (list.data?.values ?? [])
    .toSorted((a, b) => Date.parse(b.first_time) - Date.parse(a.first_time))
    .map((version) => ({
      ...version,
      bill: bills.find((row) => groupOf(row, "template_version") === version.value),
      scores: scores.filter(({ group }) => group === version.value),
    }));

  return (
    <Loaded query={list}>
      {({ more }) =>
        versions.length === 0 ? (
          <NoVersions />
        ) : (
          <>
            {more && <LeftOut>Only the {count(MOST_VERSIONS)} commonest versions are listed.</LeftOut>}
            <Paged items={versions} size={4}>
              {(version, index) => (
                <Version
                  key={version.value}
                  where={where}
                  names={names.slice(0, MOST_SCORES)}
                  version={version}
                  before={versions[index + 1]}
                />
              )}
            </Paged>
            <OtherScores names={names.slice(MOST_SCORES)} view={{ where, by: "template_version" }} />
          </>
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
