import type { SpotlightActionData } from "@mantine/spotlight";
import { useNavigate } from "@tanstack/react-router";
import { ClipboardCheck, FlaskConical, Table2 } from "lucide-react";
import { api, read } from "@/api/client";
import { useIdentity, useMayReadTraces } from "@/api/hooks";
import { moment, plural } from "@/lib/format";

const MOST = 4;

/** For the finder: the datasets, the recent experiments and the review queues whose names hold what was typed. */
export function useNamedThings(typed: string): SpotlightActionData[] {
  const navigate = useNavigate();
  const enabled = !useIdentity().data?.tenant && typed.length > 1;
  const datasets = api.useQuery("get", "/api/v1/datasets", read({}), { enabled }).data?.datasets;
  const experiments = api.useQuery("get", "/api/v1/experiments", read({}), { enabled }).data?.experiments;
  const mayListQueues = useMayReadTraces();
  const queues = api.useQuery("get", "/api/v1/queues", {}, { enabled: enabled && mayListQueues }).data?.queues;
  if (!enabled) return [];
  const matching = <Named extends { name: string }>(all: Named[] = []) =>
    all.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase())).slice(0, MOST);

  return [
    ...matching(datasets).map(({ id, name, item_count }) => ({
      id: `dataset ${id}`,
      label: name,
      description: `A dataset of ${plural(item_count, "item")}`,
      leftSection: <Table2 />,
      onClick: () => void navigate({ to: "/datasets/$name", params: { name } }),
    })),
    ...matching(experiments).map(({ id, name, dataset, time }) => ({
      id: `experiment ${id}`,
      label: name,
      description: `An experiment on ${dataset}, ${moment(time)}`,
      leftSection: <FlaskConical />,
      onClick: () => void navigate({ to: "/experiments/$id", params: { id } }),
    })),
    ...matching(queues).map(({ name, progress }) => ({
      id: `queue ${name}`,
      label: name,
      description: `A review queue of ${plural(progress.items, "item")}`,
      leftSection: <ClipboardCheck />,
      onClick: () => void navigate({ to: "/reviews/$name", params: { name } }),
    })),
  ];
}
