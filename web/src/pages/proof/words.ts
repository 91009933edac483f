import type { Schemas } from "@/api/client";
import type { Tone } from "@/lib/scores";
import { UNITS } from "@/lib/units";

type Proof = Schemas["Proof"];
type Look = { label: string; tone: Tone };

const STATES: Record<Schemas["ProofState"], Look> = {
  planned: { label: "Planned", tone: "plain" },
  running: { label: "Running", tone: "accent" },
  waiting: { label: "Waiting", tone: "warn" },
  done: { label: "Done", tone: "plain" },
  cancelled: { label: "Cancelled", tone: "plain" },
};

const OUTCOMES: Record<Schemas["ProofOutcome"], Look> = {
  proved: { label: "Proved", tone: "good" },
  not_reproduced: { label: "Not reproduced", tone: "warn" },
  undecided: { label: "Undecided", tone: "warn" },
  nothing_regressed: { label: "Nothing regressed", tone: "plain" },
  too_few_scores: { label: "Too few scores", tone: "warn" },
  not_replayable: { label: "Not replayable", tone: "warn" },
};

export const statusOf = ({ state, outcome }: Proof) =>
  state === "done" && outcome ? OUTCOMES[outcome] : STATES[state];

/** One that an error has stopped is tried again. */
export const isUnderWay = (proof: Proof | undefined) => proof?.state === "running" || proof?.state === "waiting";

export const VERDICTS: Record<Schemas["SuspectVerdict"], Look & { color: string }> = {
  cause: { label: "cause", tone: "bad", color: "var(--red)" },
  cleared: { label: "cleared", tone: "plain", color: "var(--slate)" },
  undecided: { label: "undecided", tone: "accent", color: "var(--violet)" },
  not_replayable: { label: "not replayable", tone: "warn", color: "var(--slate)" },
};

/** How the proof's metric, and an effect on it, is written. */
export const formatOf = ({ metric }: Proof) => UNITS[metric?.unit ?? "score"];
