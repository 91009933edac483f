import { Button, Menu, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { Schemas } from "@/api/client";
import { downloadCsv, downloadJson } from "@/lib/download";
import { count } from "@/lib/format";
import { unique } from "@/lib/lists";
import { Outcome } from "@/ui/Outcome";
import type { TraceQuery } from "./TraceList";
import { fetchWhole } from "./wholeTraces";

type Write = (name: string, traces: Schemas["TraceSummary"][]) => void;

const PAGE = 1000;
/** The whole file is held in the tab's memory. */
const MOST = 100_000;

export function Export({ query }: { query: TraceQuery }) {
  const save = useMutation({
    async mutationFn(write: Write) {
      const { traces, more } = await fetchAll(query);
      write(more ? `traces-first-${traces.length}` : "traces", traces);
      return { traces: traces.length, more };
    },
  });

  return (
    <>
      <Menu shadow="md" position="bottom-end">
        <Menu.Target>
          <Button variant="default" size="xs" leftSection={<Download />} loading={save.isPending}>
            Export
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => save.mutate(asCsv)}>CSV</Menu.Item>
          <Menu.Item onClick={() => save.mutate(downloadJson)}>JSON</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {save.isError && <Outcome of={save} />}
      {save.data?.more && (
        <Text role="alert" c="var(--warn)">
          Only the first {count(save.data.traces)} were exported. For all, use tellwhy export.
        </Text>
      )}
    </>
  );
}

async function fetchAll(query: TraceQuery) {
  // New traces push old ones on to the next page, where they come again.
  const byId = new Map<string, Schemas["TraceSummary"]>();
  let more = true;
  for (let offset = 0; more && offset < MOST;) {
    const page = await fetchWhole(query, offset, Math.min(PAGE, MOST - offset));
    offset += page.traces.length;
    for (const trace of page.traces) byId.set(trace.trace_id, trace);
    more = page.more;
  }
  return { traces: [...byId.values()], more };
}

function asCsv(name: string, traces: Schemas["TraceSummary"][]) {
  const prefixed = (prefix: string, values: object = {}) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [`${prefix}.${name}`, value as unknown]));
  const rows = traces.map(({ scores, flags, ...trace }) => ({
    ...trace,
    ...prefixed("score", scores),
    ...prefixed("flag", flags),
  }));
  // Where a search matched is about the search, and is no column of a trace.
  const fields = unique(rows.flatMap(Object.keys)).filter((field) => field !== "found");
  downloadCsv(name, fields, rows);
}
