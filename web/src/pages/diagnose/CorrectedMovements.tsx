import type { Schemas } from "@/api/client";
import { NONE, score, signed, title } from "@/lib/format";
import { signedRange } from "@/lib/units";
import { basisOf, intervalOf } from "@/pages/scores/CorrectedMean";
import { DataTable, type Column } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { TONES } from "./Movements";

type Movement = Schemas["CorrectedMovement"];

function Side({ mean }: { mean: Schemas["Corrected"] | null | undefined }) {
  if (!mean) return <span className="muted">Too few labels</span>;
  return (
    <>
      <b>{score(mean.mean)}</b> <span className="muted">{intervalOf(mean)}</span>
      <div className="muted">
        The judge gives {score(mean.judge_mean)} · {basisOf(mean)}
      </div>
    </>
  );
}

const COLUMNS: Column<Movement>[] = [
  { title: "Score", cell: ({ name, summary }) => <span title={summary}>{title(name)}</span> },
  { title: "Status", cell: ({ status }) => <Tag tone={TONES[status]}>{status.replaceAll("_", " ")}</Tag> },
  { title: "Baseline", minor: true, wraps: true, cell: ({ baseline }) => <Side mean={baseline} /> },
  { title: "Candidate", minor: true, wraps: true, cell: ({ candidate }) => <Side mean={candidate} /> },
  { title: "Change", numeric: true, cell: ({ change }) => (change == null ? NONE : <b>{signed(change, score)}</b>) },
  {
    title: "95% interval",
    minor: true,
    numeric: true,
    cell: ({ interval }) => (interval ? signedRange(interval, score) : NONE),
  },
];

/** The judge's scores as people would give them, by their labels of a random sample. */
export function CorrectedMovements({ movements }: { movements: Movement[] }) {
  if (movements.length === 0) return null;
  return (
    <Panel
      flush
      title="Corrected by people"
      about="What people would give on average, by their labels of a random sample"
    >
      <DataTable label="Corrected scores" rows={movements} columns={COLUMNS} />
    </Panel>
  );
}
