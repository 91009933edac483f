// The scale that a person's score is asked for on.

import type { Schemas } from "@/api/client";
import { sum } from "@/lib/lists";
import { summaryOf } from "@/lib/scores";
import type { Scored } from "./scored";

export interface Scale {
  low: number;
  high: number;
}

const SHARE = { low: 0, high: 1 };
const USUAL = [SHARE, { low: -1, high: 1 }, { low: 1, high: 5 }, { low: 0, high: 10 }, { low: 0, high: 100 }];

/** The server tells a scale from the values, and fewer than this may be the foot of a wider one. */
const SURE_FROM = 8;

export const nameOf = ({ low, high }: Scale) => `${low} to ${high}`;

/**
 * The scales that a score of this name may be on, and the one that it is on unless another is `chosen`. A name with
 * many values can only reach lower, as from 1 to 10 down to 0.
 */
export function scalesOf(list: Schemas["ScoreList"] | undefined, kind: Scored["kind"], name: string, chosen?: string) {
  const versions = (list?.versions ?? [])
    .filter((version) => version.name === name && version.of_sessions === (kind === "session"))
    .map((version) => ({ ...version, numbers: sum((list && summaryOf(list, version))?.histogram ?? [], Number) }));
  const current = versions.find(({ is_current }) => is_current);
  // People may rate from 1 to 5 what an evaluator gives as a share.
  const byPeople = versions.find(({ version }) => version === "human");
  const sure = [byPeople, current].find((version) => version && version.numbers >= SURE_FROM);
  const [low = SHARE.low, high = SHARE.high] = (sure ?? current)?.scale ?? [];
  const own = { low, high };

  const others = USUAL.filter((other) => nameOf(other) !== nameOf(own));
  const choices = [own, ...others.filter((other) => !sure || (other.high === high && other.low < low))];
  return { choices, scale: choices.find((choice) => nameOf(choice) === chosen) ?? own, isSure: !!sure };
}
