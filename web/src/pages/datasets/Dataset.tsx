import { Button, Tabs } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link, useParams } from "@tanstack/react-router";
import { FlaskConical, History } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useIsAdmin, useMayReplay } from "@/api/hooks";
import { count, plural } from "@/lib/format";
import { useView } from "@/lib/view";
import { ExperimentList } from "@/pages/experiments/ExperimentList";
import { StartExperiment } from "@/pages/experiments/StartExperiment";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Notice } from "@/ui/Tag";
import { AddItem } from "./AddItem";
import { Edited } from "./Edited";
import { ExportDataset } from "./ExportDataset";
import { Items } from "./Items";
import { Manage } from "./Manage";
import { useDataset, useMayExperiment } from "./queries";
import { UploadFile } from "./UploadFile";
import { Versions } from "./Versions";

type Head = Schemas["DatasetPage"];

export default function Dataset() {
  const { name } = useParams({ from: "/datasets/$name" });
  const [{ version }] = useView();
  const query = useDataset(name, version ? Number(version) : undefined);
  const [edited, setEdited] = useState<Schemas["DatasetEdited"]>();
  const dataset = query.data;
  const fromTraces = dataset?.from_traces ? `, ${count(dataset.from_traces)} from traces` : "";

  return (
    <Page
      title={name}
      about={dataset && `Version ${dataset.version} · ${plural(dataset.item_count, "item")}${fromTraces}`}
      actions={dataset && <Actions dataset={dataset} onEdit={setEdited} />}
    >
      <Loaded query={query}>
        {(dataset) => (
          <>
            {dataset.version < dataset.latest_version && (
              <Notice tone="warn" icon={<History />}>
                This is version {dataset.version} of {dataset.latest_version}, and cannot be edited.{" "}
                <Link to="/datasets/$name" params={{ name }} style={{ textDecoration: "underline" }}>
                  Open the latest
                </Link>
              </Notice>
            )}
            {dataset.description && <p className="muted">{dataset.description}</p>}
            {edited?.version === dataset.version && <Edited edited={edited} />}
            <Sections dataset={dataset} onEdit={setEdited} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface Props {
  dataset: Head;
  onEdit: (edited: Schemas["DatasetEdited"]) => void;
}

function Actions({ dataset, onEdit }: Props) {
  const [{ split }] = useView();
  const [isStarting, starting] = useDisclosure();
  const mayExperiment = useMayExperiment();
  const mayPlay = useMayReplay();
  const isLatest = dataset.version === dataset.latest_version;
  return (
    <>
      {mayExperiment && isLatest && (
        <>
          <AddItem dataset={dataset.name} onDone={onEdit} />
          <UploadFile dataset={dataset.name} onDone={onEdit} />
        </>
      )}
      {mayExperiment && <ExportDataset dataset={dataset} split={split} />}
      {mayPlay && isLatest && (
        <LinkButton to="/playground" search={{ dataset: dataset.name }}>
          Playground
        </LinkButton>
      )}
      {mayExperiment && (
        <Button size="xs" leftSection={<FlaskConical />} disabled={dataset.item_count === 0} onClick={starting.open}>
          Run an experiment
        </Button>
      )}
      <StartExperiment opened={isStarting} onClose={starting.close} pinned={dataset} split={split} />
    </>
  );
}

function Sections({ dataset, onEdit }: Props) {
  const [{ tab: chosen }, change] = useView();
  const isAdmin = useIsAdmin();
  const tabs = {
    items: "Items",
    versions: "Versions",
    experiments: "Experiments",
    ...(isAdmin && { manage: "Manage" }),
  };
  const tab = chosen && chosen in tabs ? chosen : "items";
  return (
    <Tabs value={tab} onChange={(tab) => change({ tab: tab ?? undefined })} keepMounted={false}>
      <Tabs.List mb={12}>
        {Object.entries(tabs).map(([value, label]) => (
          <Tabs.Tab key={value} value={value}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value="items">
        <Items dataset={dataset} onEdit={onEdit} />
      </Tabs.Panel>
      <Tabs.Panel value="versions">
        <Versions dataset={dataset} />
      </Tabs.Panel>
      <Tabs.Panel value="experiments">
        <ExperimentList dataset={dataset.name} />
      </Tabs.Panel>
      <Tabs.Panel value="manage">
        <Manage dataset={dataset} />
      </Tabs.Panel>
    </Tabs>
  );
}
