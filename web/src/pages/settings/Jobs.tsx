import { Link } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { steady } from "@/api/hooks";
import { moment, percent, title } from "@/lib/format";
import type { Tone } from "@/lib/scores";
import { useLimit } from "@/lib/useLimit";
import { useExperiments } from "@/pages/experiments/queries";
import { Confirm } from "@/ui/Confirm";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";

type Job = Schemas["Job"];

const TONES: Record<Job["state"], Tone> = { running: "accent", waiting: "warn", done: "good", cancelled: "plain" };

/** A job with nothing to do ends with no steps. */
const progressOf = ({ state, done, total }: Job) => (state === "done" ? 1 : done / total);

function JobName({ job: { id, kind } }: { job: Job }) {
  if (kind === "experiment") return <ExperimentOfJob id={id} />;
  if (kind !== "prove") return <span title={id}>{title(kind)}</span>;
  return (
    <Link to="/proofs/$id" params={{ id }}>
      {title(kind)}
    </Link>
  );
}

/** An experiment knows only its latest job, so an earlier one leads to the list. */
function ExperimentOfJob({ id }: { id: string }) {
  const experiment = useExperiments(undefined, 50).data?.experiments.find(({ job_id }) => job_id === id);
  if (!experiment) return <Link to="/experiments">Experiment</Link>;
  return (
    <Link to="/experiments/$id" params={{ id: experiment.id }}>
      Experiment {experiment.name}
    </Link>
  );
}

const COLUMNS: Column<Job>[] = [
  { title: "Started", cell: (job) => moment(job.created_time) },
  {
    title: "Job",
    cell: (job) => <JobName job={job} />,
  },
  { title: "Who", minor: true, cell: (job) => job.who },
  { title: "State", cell: (job) => <Tag tone={TONES[job.state]}>{job.state}</Tag> },
  { title: "Progress", numeric: true, cell: (job) => percent(progressOf(job)) },
  { title: "Note", wraps: true, cell: (job) => job.note && <WithCode text={job.note} /> },
];

export function Jobs() {
  const [limit, raiseLimit] = useLimit(50);
  const options = { ...steady, staleTime: 0, refetchInterval: 3_000 };
  const list = api.useQuery("get", "/api/v1/jobs", { params: { query: { limit } } }, options);
  const cancel = api.useMutation("post", "/api/v1/jobs/{id}/cancel", { onSuccess: () => list.refetch() });
  const action = ({ id, state }: Job) =>
    (state === "running" || state === "waiting") && (
      <Confirm
        key={id}
        label="Cancel"
        warning="What the job has done stays done, and the rest is left undone."
        onConfirm={() => cancel.mutate({ params: { path: { id } } })}
      />
    );

  return (
    <Panel
      flush
      title="Jobs"
      about="Erasures, repricings, proofs and experiments"
      actions={cancel.error && <Outcome of={cancel} />}
    >
      <Loaded query={list}>
        {({ jobs, more }) => (
          <DataTable
            label="The project’s jobs"
            rows={jobs}
            columns={[...COLUMNS, { title: "Action", numeric: true, cell: action }]}
            fetchMore={more ? raiseLimit : undefined}
            empty={<Empty title="No jobs yet" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}
