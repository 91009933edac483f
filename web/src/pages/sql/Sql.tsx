import { Button, Group, Kbd, Textarea } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { Link } from "@tanstack/react-router";
import { Database, Download } from "lucide-react";
import { useState } from "react";
import { api, read, type Schemas } from "@/api/client";
import { downloadCsv } from "@/lib/download";
import { plain, plural, shortened } from "@/lib/format";
import { useView } from "@/lib/view";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { EXAMPLES } from "./examples";

export default function Sql() {
  const [{ sql = "" }, change] = useView();
  const result = api.useQuery("post", "/api/v1/sql", { ...read({}), body: { sql, limit: 10_000 } }, { enabled: !!sql });
  const run = (text: string) => (text === sql ? void result.refetch() : change({ sql: text }));

  return (
    <Page title="SQL" about="Read-only, over traces, spans and scores">
      <Editor key={sql} start={sql} isRunning={result.isFetching} onRun={run} />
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

function Editor({ start, isRunning, onRun }: { start: string; isRunning: boolean; onRun: (sql: string) => void }) {
  const [text, setText] = useState(start);
  const run = () => text.trim() && onRun(text);
  return (
    <>
      <Textarea
        aria-label="Query"
        autosize
        autoFocus
        minRows={6}
        maxRows={20}
        spellCheck={false}
        placeholder="SELECT feature, sum(cost_usd) FROM traces GROUP BY feature"
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", padding: 12 } }}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={getHotkeyHandler([["mod+Enter", run]])}
      />
      <Group gap={8}>
        <Button size="xs" loading={isRunning} onClick={run}>
          Run
        </Button>
        <Kbd size="xs" mr="auto">
          Ctrl Enter
        </Kbd>
        <Group gap={8} role="group" aria-label="Examples">
          {Object.entries(EXAMPLES).map(([name, sql]) => (
            <Button key={name} variant="default" size="xs" fw={400} onClick={() => onRun(sql)}>
              {name}
            </Button>
          ))}
        </Group>
      </Group>
    </>
  );
}

function Result({ result: { columns, rows, truncated } }: { result: Schemas["SqlRows"] }) {
  const size = plural(rows.length, "row");
  const download = (
    <Button
      variant="default"
      size="xs"
      leftSection={<Download />}
      onClick={() => downloadCsv(truncated ? `query-first-${rows.length}` : "query", columns, rows)}
    >
      CSV
    </Button>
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
          numeric: typeof rows[0]?.[name] === "number" || name.endsWith("_usd") || undefined,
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
