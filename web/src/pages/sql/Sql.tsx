import { Button, Group } from "@mantine/core";
import { Database, Download } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { downloadCsv, downloadJson } from "@/lib/download";
import { plural } from "@/lib/format";
import { useView } from "@/lib/view";
import { AddToDashboard } from "@/pages/dashboards/AddToDashboard";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Editor } from "./Editor";
import { Rows } from "./Rows";

export default function Sql() {
  const [{ sql = "" }, change] = useView();
  const result = api.useQuery("post", "/api/v1/sql", { ...read({}), body: { sql, limit: 10_000 } }, { enabled: !!sql });
  const run = (text: string) => (text === sql ? void result.refetch() : change({ sql: text }));

  return (
    <Page title="SQL" about="Read-only, over traces, spans and scores">
      <Editor sql={sql} isRunning={result.isFetching} onRun={run} />
      {sql ? (
        <Loaded query={result}>{(rows) => <Result sql={sql} result={rows} />}</Loaded>
      ) : (
        <Panel>
          <Empty icon={Database} title="Write a query, or start from an example">
            The address holds the query, so a link shares it.
          </Empty>
        </Panel>
      )}
    </Page>
  );
}

function Result({ sql, result }: { sql: string; result: Schemas["SqlRows"] }) {
  const { columns, rows, truncated } = result;
  const size = plural(rows.length, "row");
  const file = truncated ? `query-first-${rows.length}` : "query";
  const download = (
    <Group gap={8}>
      <AddToDashboard chart={{ sql, shape: "table" }} />
      <Button variant="default" size="xs" leftSection={<Download />} onClick={() => downloadCsv(file, columns, rows)}>
        CSV
      </Button>
      <Button variant="default" size="xs" leftSection={<Download />} onClick={() => downloadJson(file, rows)}>
        JSON
      </Button>
    </Group>
  );
  return (
    <Panel
      flush
      title="Result"
      about={
        truncated ? `Only the first ${size}, here and in the CSV. Narrow the query, or run it with tellwhy sql` : size
      }
      actions={download}
    >
      <Rows label="Rows" result={result} />
    </Panel>
  );
}
