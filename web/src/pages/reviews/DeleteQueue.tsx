import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { plural } from "@/lib/format";
import { ConfirmLoss } from "@/ui/ConfirmLoss";
import { Outcome } from "@/ui/Outcome";
import { forgetQueues } from "./queries";

export function DeleteQueue({ queue: { name, progress } }: { queue: Schemas["Queue"] }) {
  const navigate = useNavigate();
  const [isAsking, asking] = useDisclosure();
  const remove = api.useMutation("delete", "/api/v1/queues/{name}", {
    onSuccess() {
      forgetQueues();
      return navigate({ to: "/reviews" });
    },
  });
  const loss = `This deletes the queue “${name}” with its ${plural(progress.items, "item")}. The labels and comments stay on their traces`;

  return (
    <>
      {!!remove.error && <Outcome of={remove} />}
      <Button variant="default" size="xs" loading={remove.isPending} onClick={asking.open}>
        Delete
      </Button>
      <ConfirmLoss
        loss={isAsking ? loss : undefined}
        onCancel={asking.close}
        onConfirm={() => {
          asking.close();
          remove.mutate({ params: { path: { name } } });
        }}
      />
    </>
  );
}
