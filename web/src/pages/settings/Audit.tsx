import { api, type Schemas } from "@/api/client";
import { steady } from "@/api/hooks";
import { clockSeconds, day } from "@/lib/format";
import { useLimit } from "@/lib/useLimit";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";

const COLUMNS: Column<Schemas["AuditEntry"]>[] = [
  { title: "Time", cell: ({ time }) => `${day(time)}, ${clockSeconds(time)}` },
  { title: "Who", cell: ({ who }) => who },
  { title: "Did", cell: ({ action }) => <Tag>{action.replaceAll("_", " ")}</Tag> },
  {
    title: "Detail",
    cell: ({ detail }) => (
      <span className="mono" title={detail}>
        {detail}
      </span>
    ),
  },
];

export function Audit() {
  const [limit, raiseLimit] = useLimit(200);
  const log = api.useQuery("get", "/api/v1/audit", { params: { query: { limit } } }, { ...steady, staleTime: 0 });
  return (
    <Panel flush title="Audit log" about="Who read text, and who changed what">
      <Loaded query={log}>
        {({ entries, more }) => (
          <DataTable
            label="Entries"
            rows={entries}
            columns={COLUMNS}
            fetchMore={more ? raiseLimit : undefined}
            empty={<Empty title="Nothing yet" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}
