import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import { DataTable, type Column } from "@/ui/DataTable";
import { LeftOut } from "@/ui/LeftOut";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { changesOf } from "./Edited";

export function Versions({ dataset }: { dataset: Schemas["DatasetPage"] }) {
  const { name, edits, latest_version } = dataset;
  const oldest = edits.at(-1)?.version ?? 1;
  const linkTo = (version: number, label: string) => (
    <Link to="/datasets/$name" params={{ name }} search={version < latest_version ? { version: String(version) } : {}}>
      {label}
    </Link>
  );
  const columns: Column<Schemas["DatasetEdit"]>[] = [
    {
      title: "Version",
      cell: ({ version }) => (
        <>
          {linkTo(version, `Version ${version}`)} {version === latest_version && <Tag tone="accent">latest</Tag>}
        </>
      ),
    },
    { title: "Edit", wraps: true, cell: changesOf },
    { title: "Who", minor: true, cell: ({ who }) => who },
    { title: "Time", numeric: true, cell: ({ time }) => moment(time) },
  ];
  return (
    <Panel flush title="Versions" about="Each edit makes one, and an experiment names the one that it ran on">
      <DataTable label="The dataset’s versions" rows={edits} columns={columns} />
      {oldest > 1 && <LeftOut>There are earlier ones. {linkTo(oldest - 1, `Open version ${oldest - 1}`)}</LeftOut>}
    </Panel>
  );
}
