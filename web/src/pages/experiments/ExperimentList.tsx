import { Button, Checkbox, Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { FlaskConical } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { count, duration, moment, money } from "@/lib/format";
import { useLimit } from "@/lib/useLimit";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { DatasetLink, ExperimentScore, StateTag, taskOf } from "./parts";
import { useExperiments } from "./queries";

type Experiment = Schemas["Experiment"];

const COLUMNS: Column<Experiment>[] = [
  {
    title: "Experiment",
    wraps: true,
    cell: (experiment) => (
      <>
        <Link to="/experiments/$id" params={{ id: experiment.id }}>
          {experiment.name}
        </Link>{" "}
        {experiment.state !== "done" && <StateTag experiment={experiment} />}{" "}
        {experiment.totals.failed > 0 && <Tag tone="bad">{count(experiment.totals.failed)} failed</Tag>}
        <div>
          <small className="muted">{taskOf(experiment)}</small>
        </div>
      </>
    ),
  },
  { title: "Dataset", minor: true, cell: (experiment) => <DatasetLink experiment={experiment} /> },
  {
    title: "Scores",
    wraps: true,
    cell: ({ totals }) => (
      <Group gap={4}>
        {totals.scores.map((score) => (
          <ExperimentScore key={score.name} name={score.name} value={score.mean} totals={totals} />
        ))}
      </Group>
    ),
  },
  {
    title: "Items",
    numeric: true,
    minor: true,
    cell: ({ items, repeat }) => count(items) + (repeat > 1 ? ` × ${repeat}` : ""),
  },
  { title: "Cost per answer", numeric: true, minor: true, cell: ({ totals }) => money(totals.cost_usd) },
  { title: "Latency", numeric: true, minor: true, cell: ({ totals }) => duration(totals.latency_ms) },
  { title: "Started", numeric: true, minor: true, cell: ({ time }) => moment(time) },
];

/** The experiments of one dataset or of all, of which two can be chosen to compare. */
export function ExperimentList({ dataset }: { dataset: string | undefined }) {
  const [limit, raiseLimit] = useLimit(50);
  const query = useExperiments(dataset, limit);
  const [chosen, setChosen] = useState<string[]>([]);
  // The list has the latest first, so the earlier of the two is the baseline.
  const [candidate, baseline] = query.data?.experiments.filter(({ id }) => chosen.includes(id)) ?? [];

  const choice = ({ id, name, dataset }: Experiment) => (
    <Checkbox
      size="xs"
      aria-label={`Compare ${name}`}
      checked={chosen.includes(id)}
      disabled={!!candidate && candidate.dataset !== dataset}
      onChange={({ target }) =>
        setChosen(target.checked ? [...chosen, id].slice(-2) : chosen.filter((one) => one !== id))
      }
    />
  );
  const compare =
    baseline && candidate ? (
      <LinkButton
        variant="filled"
        to="/experiments/$baseline/compare/$candidate"
        params={{ baseline: baseline.id, candidate: candidate.id }}
      >
        Compare the two
      </LinkButton>
    ) : (
      <Button size="xs" disabled>
        Compare the two
      </Button>
    );

  return (
    <Panel flush title="The latest" about="Choose two that ran on one dataset" actions={compare}>
      <Loaded query={query}>
        {({ experiments, more }) => (
          <DataTable
            label="Experiments"
            rows={experiments}
            columns={[{ title: "Pick", width: 44, cell: choice }, ...COLUMNS]}
            fetchMore={more ? raiseLimit : undefined}
            empty={
              <Empty icon={FlaskConical} title="No experiments yet">
                Run a prompt on a dataset, here or from the playground, or run your own function with an SDK.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}
