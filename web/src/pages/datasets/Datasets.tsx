import { Link, useNavigate } from "@tanstack/react-router";
import { Table2 } from "lucide-react";
import type { Schemas } from "@/api/client";
import { count } from "@/lib/format";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { AddItem } from "./AddItem";
import { useDatasets, useMayExperiment } from "./queries";
import { UploadFile } from "./UploadFile";

const COLUMNS: Column<Schemas["Dataset"]>[] = [
  {
    title: "Dataset",
    wraps: true,
    cell: ({ name, is_shared }) => (
      <>
        <Link to="/datasets/$name" params={{ name }}>
          {name}
        </Link>{" "}
        {is_shared && <Tag>shared with app keys</Tag>}
      </>
    ),
  },
  {
    title: "Splits",
    minor: true,
    cell: ({ splits }) =>
      Object.entries(splits)
        .map(([split, items]) => `${split} ${count(items)}`)
        .join(" · "),
  },
  { title: "Items", numeric: true, cell: ({ item_count }) => count(item_count) },
  { title: "From traces", numeric: true, minor: true, cell: ({ from_traces }) => count(from_traces) },
  { title: "Version", numeric: true, cell: ({ version }) => version },
];

export default function Datasets() {
  const navigate = useNavigate();
  const open = ({ name }: { name: string }) => void navigate({ to: "/datasets/$name", params: { name } });
  const actions = useMayExperiment() && (
    <>
      <AddItem onDone={open} />
      <UploadFile onDone={open} />
    </>
  );
  return (
    <Page title="Datasets" about="The cases that a change is tried on before it ships" actions={actions}>
      <Panel flush>
        <Loaded query={useDatasets()}>
          {({ datasets }) => (
            <DataTable
              label="Datasets"
              rows={datasets}
              columns={COLUMNS}
              empty={
                <Empty icon={Table2} title="No datasets yet">
                  Upload a file of questions, or choose <b>Add to dataset</b> on a trace, on the list of traces or on a
                  proof.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
