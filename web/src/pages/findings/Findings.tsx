import { Link } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import { DataTable, type Column } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";

const COLUMNS: Column<Schemas["FindingHead"]>[] = [
  {
    title: "Made",
    width: 130,
    cell: ({ id, time }) => (
      <Link to="/findings/$id" params={{ id }}>
        {moment(time)}
      </Link>
    ),
  },
  { title: "Kind", width: 100, cell: ({ kind }) => <Tag>{kind}</Tag> },
  { title: "Summary", wraps: true, cell: ({ summary }) => summary },
];

export function Findings() {
  const findings = api.useQuery("get", "/api/v1/findings", { params: { query: { limit: 10 } } }).data?.findings;
  if (!findings?.length) return null;
  return (
    <Panel flush title="Earlier findings">
      <DataTable label="Findings" rows={findings} columns={COLUMNS} />
    </Panel>
  );
}
