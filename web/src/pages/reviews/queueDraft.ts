// A queue's settings as they are typed, and as they are sent.

import type { Schemas } from "@/api/client";
import { numberProblem, readAmount } from "@/lib/numbers";

export interface ScoreDraft {
  name: string;
  type: Schemas["ScoreType"];
  description: string;
  min: string;
  max: string;
  choices: string[];
  optional: boolean;
}

export interface QueueDraft {
  name: string;
  instructions: string;
  form: ScoreDraft[];
  reviewers: string;
  minutes: string;
  dataset: string;
  isSampled: boolean;
  percent: string;
  where: string[];
  paused: boolean;
}

export const NEW_SCORE: ScoreDraft = {
  name: "",
  type: "boolean",
  description: "",
  min: "",
  max: "",
  choices: [],
  optional: false,
};

/** A number with three decimals would be refused as ambiguous, so it gains a zero. */
const typed = (value: number | null | undefined) => (value == null ? "" : String(value).replace(/\.\d{3}$/, "$&0"));

export function draftOf(queue: Schemas["Queue"] | undefined, isForPairs: boolean): QueueDraft {
  const { instructions = "", form, reviewers = 1, reserve_minutes = 15, dataset, sample } = queue?.settings ?? {};
  const scores = form?.map((score) => ({ ...NEW_SCORE, ...score, min: typed(score.min), max: typed(score.max) }));
  return {
    name: queue?.name ?? "",
    instructions,
    form: scores ?? (isForPairs ? [] : [NEW_SCORE]),
    reviewers: typed(reviewers),
    minutes: typed(reserve_minutes),
    dataset: dataset ?? "",
    isSampled: !!sample,
    percent: "5",
    where: [],
    paused: sample?.paused ?? false,
  };
}

export const hasEnds = ({ type }: ScoreDraft) => type === "rating" || type === "number";

export const endProblem = (end: string) => (end.trim() ? numberProblem(end) : undefined);

function percentProblem(percent: string) {
  const { value, problem } = readAmount(percent, "number");
  return problem ?? (value && value <= 100 ? undefined : "Give a share over 0, and up to 100.");
}

export const problemsOf = (draft: QueueDraft) => ({
  reviewers: readAmount(draft.reviewers, "count").problem,
  minutes: readAmount(draft.minutes, "number").problem,
  percent: draft.isSampled ? percentProblem(draft.percent) : undefined,
  ends: draft.form
    .filter(hasEnds)
    .map(({ min, max }) => endProblem(min) ?? endProblem(max))
    .find(Boolean),
});

function scoreOf(score: ScoreDraft): Schemas["FormScore"] {
  const end = (text: string) => (hasEnds(score) && text.trim() ? Number(text) : undefined);
  return { ...score, min: end(score.min), max: end(score.max), choices: score.type === "choice" ? score.choices : [] };
}

/** A queue that exists keeps its sample, which can only be paused. */
export function settingsOf(draft: QueueDraft, queue: Schemas["Queue"] | undefined): Schemas["QueueSettings"] {
  const drawn = draft.isSampled ? { rate: Number(draft.percent) / 100, where: draft.where } : undefined;
  const sample = queue ? queue.settings.sample : drawn;
  return {
    instructions: draft.instructions,
    form: draft.form.map(scoreOf),
    reviewers: readAmount(draft.reviewers, "count").value,
    reserve_minutes: readAmount(draft.minutes, "number").value,
    dataset: draft.dataset.trim() || undefined,
    sample: sample && { ...sample, paused: draft.paused },
  };
}
