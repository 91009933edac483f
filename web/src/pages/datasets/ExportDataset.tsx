import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { client, dataOf, type Schemas } from "@/api/client";
import { download } from "@/lib/download";
import { Outcome } from "@/ui/Outcome";

/** Saves the version and the split that are on screen, as JSON lines. */
export function ExportDataset({ dataset: { name, version }, split }: { dataset: Schemas["Dataset"]; split?: string }) {
  const save = useMutation({
    async mutationFn() {
      const params = { path: { name }, query: { version, split } };
      const lines = dataOf(await client.GET("/api/v1/datasets/{name}/export", { params, parseAs: "blob" }));
      download(`${[name, `v${version}`, split].filter(Boolean).join("-")}.jsonl`, lines, "application/jsonl");
    },
  });
  return (
    <>
      {save.isError && <Outcome of={save} />}
      <Button
        variant="default"
        size="xs"
        leftSection={<Download />}
        loading={save.isPending}
        onClick={() => save.mutate()}
      >
        Export
      </Button>
    </>
  );
}
