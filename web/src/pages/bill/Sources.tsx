import { groupOf, useBill } from "@/api/hooks";
import { StackedBar } from "@/charts/Bars";
import { compact } from "@/lib/format";
import { Cost } from "@/ui/Cost";
import { DataTable } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { partOf } from "./Breakdown";
import { InferredSources } from "./InferredSources";

export function Sources({ where }: { where: string[] }) {
  return (
    <Panel flush title="By source" about="of the prompt’s blocks">
      <Loaded query={useBill(["source"], where)}>
        {(bill) => (
          <>
            <DataTable
              label="Cost by source"
              rows={bill.rows.filter((row) => groupOf(row, "source"))}
              columns={[
                { title: "Source", cell: (row) => partOf(row).label },
                {
                  title: "Share",
                  width: "35%",
                  cell: (row) => <StackedBar parts={[partOf(row)]} whole={Number(bill.total_usd)} />,
                },
                {
                  title: "Tokens",
                  minor: true,
                  numeric: true,
                  cell: (row) => compact((row.input_tokens ?? 0) + (row.output_tokens ?? 0)),
                },
                { title: "Cost", numeric: true, cell: (row) => <Cost of={row} /> },
              ]}
            />
            <InferredSources bill={bill} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
