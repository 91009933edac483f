import { Button, Group, Stack, Switch, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { plural } from "@/lib/format";
import { ConfirmLoss } from "@/ui/ConfirmLoss";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { forgetLists, refreshDatasets } from "./queries";

export function Manage({ dataset: { name, is_shared, latest_version } }: { dataset: Schemas["Dataset"] }) {
  const navigate = useNavigate();
  const [isAsking, asking] = useDisclosure();
  const params = { path: { name } };
  const share = api.useMutation("patch", "/api/v1/datasets/{name}", { onSuccess: refreshDatasets });
  const remove = api.useMutation("delete", "/api/v1/datasets/{name}", {
    onSuccess() {
      forgetLists();
      return navigate({ to: "/datasets" });
    },
  });
  const loss = `This deletes the dataset “${name}”, its ${plural(latest_version, "version")} and every experiment that ran on it`;

  return (
    <Stack gap={12}>
      <Panel title="Sharing">
        <Switch
          label="Share with app keys"
          description="A key with the app role can then read the items that came from traces, which hold production’s text. It can always read the others."
          checked={is_shared}
          disabled={share.isPending}
          onChange={({ target }) => share.mutate({ params, body: { is_shared: target.checked } })}
        />
        {share.error && <Outcome of={share} />}
      </Panel>
      <Panel title="Deletion">
        <Group justify="space-between">
          <Text c="dimmed">Its versions and its experiments go with it. The traces stay.</Text>
          <Button variant="default" size="xs" loading={remove.isPending} onClick={asking.open}>
            Delete the dataset
          </Button>
        </Group>
        {remove.error && <Outcome of={remove} />}
        <ConfirmLoss
          loss={isAsking ? loss : undefined}
          onCancel={asking.close}
          onConfirm={() => {
            asking.close();
            remove.mutate({ params });
          }}
        />
      </Panel>
    </Stack>
  );
}
