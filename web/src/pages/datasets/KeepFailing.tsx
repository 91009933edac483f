import { Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Table2 } from "lucide-react";
import { client, dataOf } from "@/api/client";
import { shortId } from "@/lib/format";
import { useScoreChoices } from "@/pages/experiments/useScoreChoices";
import { LinkButton } from "@/ui/LinkButton";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { Edited } from "./Edited";
import { refreshDatasets } from "./queries";

/** The name holds the proof's id, so that a second click finds the same dataset. */
async function keep(proof: string, metric: string) {
  const path = { name: `${metric.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 24)}-failures-${shortId(proof)}` };
  const edited = dataOf(await client.POST("/api/v1/datasets/{name}/items", { params: { path }, body: { proof } }));
  const { data } = await client.GET("/api/v1/datasets/{name}", { params: { path, query: { limit: 1, wait: false } } });
  return { edited, worstTrace: data?.items[0]?.trace_id ?? undefined };
}

/** Makes a dataset of a proof's failing traces in one click, and leads on to the playground. */
export function KeepFailing({ proof, metric }: { proof: string; metric: string }) {
  const kept = useMutation({ mutationFn: () => keep(proof, metric), onSuccess: refreshDatasets });
  // Cost, latency and scores from outside are not among those that the playground can give.
  const score = useScoreChoices().some(({ items }) => items.includes(metric)) ? metric : undefined;
  return (
    <Panel title="Fix it">
      <Group justify="space-between" gap={8}>
        {kept.data ? (
          <>
            <Edited edited={kept.data.edited} />
            <LinkButton
              variant="filled"
              to="/playground"
              search={{ dataset: kept.data.edited.name, trace: kept.data.worstTrace, score }}
            >
              Fix it in the playground
            </LinkButton>
          </>
        ) : (
          <>
            <Text c="dimmed">
              Keep the traces that did worse than the baseline, to try a fix on them now and before each release.
            </Text>
            <Button size="xs" leftSection={<Table2 />} loading={kept.isPending} onClick={() => kept.mutate()}>
              Add the failing traces to a dataset
            </Button>
          </>
        )}
      </Group>
      {kept.error && <Outcome of={kept} />}
    </Panel>
  );
}
