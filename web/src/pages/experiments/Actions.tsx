import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { useIsAdmin } from "@/api/hooks";
import { moment, plural } from "@/lib/format";
import { forgetLists, useMayExperiment } from "@/pages/datasets/queries";
import { Choice } from "@/ui/Choice";
import { Confirm } from "@/ui/Confirm";
import { ConfirmLoss } from "@/ui/ConfirmLoss";
import { Outcome } from "@/ui/Outcome";
import { isUnderWay, refreshExperiments, useExperiments } from "./queries";
import { Resume } from "./Resume";

interface Props {
  experiment: Schemas["Experiment"];
}

export function Actions({ experiment }: Props) {
  const mayRun = useMayExperiment();
  const isAdmin = useIsAdmin();
  return (
    <>
      <CompareWith experiment={experiment} />
      {mayRun && !experiment.is_traced && <Resume experiment={experiment} />}
      {mayRun && isUnderWay(experiment) && <Cancel experiment={experiment} />}
      {mayRun && isAdmin && <Delete experiment={experiment} />}
    </>
  );
}

function CompareWith({ experiment }: Props) {
  const navigate = useNavigate();
  const others = useExperiments(experiment.dataset, 100).data?.experiments.filter(({ id }) => id !== experiment.id);
  if (!others?.length) return null;

  function compare(id: string | undefined) {
    const other = others?.find((other) => other.id === id);
    if (!other) return;
    const isEarlier = Date.parse(other.time) <= Date.parse(experiment.time);
    const [baseline, candidate] = isEarlier ? [other.id, experiment.id] : [experiment.id, other.id];
    void navigate({ to: "/experiments/$baseline/compare/$candidate", params: { baseline, candidate } });
  }

  return (
    <Choice
      label="Compare with"
      placeholder="another"
      w={270}
      data={others.map(({ id, name, time }) => ({ value: id, label: `${name} (${moment(time)})` }))}
      onChange={compare}
    />
  );
}

function Cancel({ experiment }: Props) {
  const cancel = api.useMutation("post", "/api/v1/experiments/{name}/cancel", { onSuccess: refreshExperiments });
  return (
    <>
      {cancel.error && <Outcome of={cancel} />}
      <Confirm
        label="Cancel"
        warning="No more calls are sent. The runs so far are kept, and it can be resumed."
        loading={cancel.isPending}
        onConfirm={() => cancel.mutate({ params: { path: { name: experiment.id } } })}
      />
    </>
  );
}

function Delete({ experiment: { id, name, totals } }: Props) {
  const navigate = useNavigate();
  const [isAsking, asking] = useDisclosure();
  const remove = api.useMutation("delete", "/api/v1/experiments/{name}", {
    onSuccess() {
      forgetLists();
      return navigate({ to: "/experiments" });
    },
  });
  return (
    <>
      {remove.error && <Outcome of={remove} />}
      <Button variant="default" size="xs" loading={remove.isPending} onClick={asking.open}>
        Delete
      </Button>
      <ConfirmLoss
        loss={isAsking ? `This deletes the experiment “${name}” and its ${plural(totals.runs, "run")}` : undefined}
        onCancel={asking.close}
        onConfirm={() => {
          asking.close();
          remove.mutate({ params: { path: { name: id } } });
        }}
      />
    </>
  );
}
