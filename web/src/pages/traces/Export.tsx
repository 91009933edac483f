import { Button, Menu } from "@mantine/core";
import { Download } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { downloadCsv, downloadJson } from "@/lib/download";
import { count } from "@/lib/format";
import { unique } from "@/lib/lists";
import { Outcome } from "@/ui/Outcome";
import type { TraceQuery } from "./TraceList";

const MOST = 10_000;

export function Export({ query }: { query: TraceQuery }) {
  const list = api.useMutation("get", "/api/v1/traces");
  const save = (write: (traces: Schemas["TraceSummary"][]) => void) => () =>
    list.mutate(read({ ...query, limit: MOST }), { onSuccess: ({ traces }) => write(traces) });

  return (
    <>
      <Menu shadow="md" position="bottom-end">
        <Menu.Target>
          <Button variant="default" size="xs" leftSection={<Download />} loading={list.isPending}>
            Export
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={save(asCsv)}>CSV</Menu.Item>
          <Menu.Item onClick={save((traces) => downloadJson("traces", traces))}>JSON</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {(list.error || list.data?.more) && <Outcome of={list} done={`Only the first ${count(MOST)} were exported`} />}
    </>
  );
}

function asCsv(traces: Schemas["TraceSummary"][]) {
  const prefixed = (prefix: string, values: object = {}) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [`${prefix}.${name}`, value as unknown]));
  const rows = traces.map(({ scores, flags, ...trace }) => ({
    ...trace,
    ...prefixed("score", scores),
    ...prefixed("flag", flags),
  }));
  downloadCsv("traces", unique(rows.flatMap(Object.keys)), rows);
}
