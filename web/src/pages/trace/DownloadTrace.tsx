import { ActionIcon } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { client, dataOf, readAt, type Schemas } from "@/api/client";
import { download, downloadJson } from "@/lib/download";
import { Outcome } from "@/ui/Outcome";

/** Saves the whole trace, even when the page has only its outline. */
export function DownloadTrace({ trace }: { trace: Schemas["TraceView"] }) {
  const save = useMutation({ mutationFn: () => saveWhole(trace) });
  return (
    <>
      <ActionIcon
        variant="default"
        size={30}
        aria-label="Download as JSON"
        loading={save.isPending}
        onClick={() => save.mutate()}
      >
        <Download />
      </ActionIcon>
      {save.isError && <Outcome of={save} />}
    </>
  );
}

async function saveWhole(trace: Schemas["TraceView"]) {
  const id = trace.trace_id;
  if (!trace.outline) return downloadJson(id, trace);
  // The reply may be too large to parse, so it is saved as it came.
  const reply = await client.GET("/api/v1/traces/{id}", { ...readAt({ id }), parseAs: "blob" });
  download(`${id}.json`, dataOf(reply), "application/json");
}
