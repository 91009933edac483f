// What a reviewer has entered for one item, and the review that it makes.

import { onAccessChange } from "@/api/access";
import type { Schemas } from "@/api/client";
import { numberProblem } from "@/lib/numbers";
import { createStore } from "@/lib/store";

type Score = Schemas["FormScore"];
type Item = Schemas["ReviewItem"];

export interface Answers {
  /** By the place of each score in the form. Each is text, which the server reads by the score's type. */
  scores: Partial<Record<number, string>>;
  preferred?: Schemas["Preferred"];
  /** Each is undefined while its box is closed. */
  correction?: string;
  note?: string;
  dataset?: string;
}

const NONE: Answers = { scores: {} };

/** They outlast a look at the previous item, or at another page. */
const entered = createStore<Partial<Record<string, Answers>>>({});
onAccessChange(() => entered.set({}));

const keyOf = (queue: Schemas["Queue"], item: Item) => `${queue.name} ${queue.created_time} ${item.id}`;

export function keepAnswers(queue: Schemas["Queue"], item: Item, answers: Answers) {
  entered.set({ ...entered.get(), [keyOf(queue, item)]: answers });
}

export function useAnswers(queue: Schemas["Queue"], item: Item) {
  const answers = entered.useValue()[keyOf(queue, item)] ?? NONE;
  const change = (changes: Partial<Answers>) => keepAnswers(queue, item, { ...answers, ...changes });
  return [answers, change] as const;
}

export const isPair = (item: Item) => !item.trace_id;

export function endsOf({ type, min, max }: Score): [number, number] {
  return type === "rating" ? [min ?? 1, max ?? 5] : [min ?? 0, max ?? 1];
}

/** Why a score's answer cannot be sent, if it cannot. */
export function faultOf(score: Score, answer = ""): string | undefined {
  if (!answer.trim()) return score.optional ? undefined : "Answer this first.";
  if (score.type !== "number") return undefined;
  const [min, max] = endsOf(score);
  const isOnScale = Number(answer) >= min && Number(answer) <= max;
  return numberProblem(answer) ?? (isOnScale ? undefined : `Give a number from ${min} to ${max}.`);
}

/** An answer that was opened and left as it was is no correction. */
export function correctionOf({ correction }: Answers, item: Item) {
  const text = correction?.trim();
  return text && text !== item.answers[0]?.trim() ? correction : undefined;
}

/** The scores that were answered, each with its answer. */
export const givenScores = (form: Score[], { scores }: Answers) =>
  form.flatMap((score, index) => {
    const answer = scores[index]?.trim();
    return answer ? [[score.name, answer] as const] : [];
  });

export function reviewOf(form: Score[], item: Item, answers: Answers): Schemas["NewReview"] {
  if (isPair(item)) return { preferred: answers.preferred };
  const correction = correctionOf(answers, item);
  return {
    scores: Object.fromEntries(givenScores(form, answers)),
    note: answers.note?.trim() || undefined,
    correction,
    dataset: (correction && answers.dataset?.trim()) || undefined,
  };
}
