import { Button, Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Database, Download } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { downloadCsv, downloadJson } from "@/lib/download";
import { plain, plural, shortened } from "@/lib/format";
import { useView } from "@/lib/view";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Editor } from "./Editor";

export default function Sql() {
  const [{ sql = "" }, change] = useView();
  const result = api.useQuery("post", "/api/v1/sql", { ...read({}), body: { sql, limit: 10_000 } }, { enabled: !!sql });
  const run = (text: string) => (text === sql ? void result.refetch() : change({ sql: text }));

  return (
    <Page title="SQL" about="Read-only, over traces, spans and scores">
      <Editor sql={sql} isRunning={result.isFetching} onRun={run} />
      {sql ? (
        <Loaded query={result}>{(rows) => <Result result={rows} />}</Loaded>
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

const isNumber = (value: unknown) => typeof value === "number" || value instanceof Number;

function Result({ result: { columns, rows, truncated } }: { result: Schemas["SqlRows"] }) {
  const size = plural(rows.length, "row");
  const file = truncated ? `query-first-${rows.length}` : "query";
  const download = (
    <Group gap={8}>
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
      <DataTable
        label="Rows"
        rows={rows}
        columns={columns.map((name) => ({
          title: name,
          numeric: isNumber(rows[0]?.[name]) || name.endsWith("_usd") || undefined,
          cell: (row: Record<string, unknown>) => <Cell name={name} value={row[name]} />,
        }))}
      />
    </Panel>
  );
}

function Cell({ name, value }: { name: string; value: unknown }) {
  if (value == null) return <i className="muted">null</i>;
  const text = shortened(plain(value), 2000);
  return (
    <span className="mono" title={text}>
      {name === "trace_id" ? (
        <Link to="/traces/$id" params={{ id: text }}>
          {text}
        </Link>
      ) : (
        text
      )}
    </span>
  );
}
