import { Link } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { steady } from "@/api/hooks";
import { moment } from "@/lib/format";
import { useLimit } from "@/lib/useLimit";
import { DataTable, type Column } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";

const COLUMNS: Column<Schemas["FindingHead"]>[] = [
  {
    title: "Made",
    width: 130,
    cell: ({ id, kind, time }) => (
      <Link to={kind === "proof" ? "/proofs/$id" : "/findings/$id"} params={{ id }}>
        {moment(time)}
      </Link>
    ),
  },
  { title: "Kind", width: 100, cell: ({ kind }) => <Tag>{kind}</Tag> },
  { title: "Summary", wraps: true, cell: ({ summary }) => summary },
];

export function Findings() {
  const [limit, raiseLimit] = useLimit(10);
  const { findings, more } =
    api.useQuery("get", "/api/v1/findings", { params: { query: { limit } } }, steady).data ?? {};
  if (!findings?.length) return null;
  return (
    <Panel flush title="Earlier findings">
      <DataTable label="Findings" rows={findings} columns={COLUMNS} fetchMore={more ? raiseLimit : undefined} />
    </Panel>
  );
}
