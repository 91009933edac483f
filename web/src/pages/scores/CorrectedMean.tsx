import type { Schemas } from "@/api/client";
import { capitalized, NONE, percent, plural, score } from "@/lib/format";
import { Stat } from "@/ui/Stats";
import { WithCode } from "@/ui/WithCode";

type Corrected = Schemas["Corrected"];

export const intervalOf = ({ interval }: Corrected) => interval.map(score).join(" to ");

/** What a corrected mean rests on. */
export function basisOf({ labels, covered_share }: Corrected) {
  // Rounded up, a share just short of all would read as all.
  const covered = percent(Math.floor(covered_share * 1000) / 1000);
  return plural(labels, "label") + (covered_share < 1 ? `, drawn from ${covered} of the scored traces` : "");
}

/** Stands beside the judge's own mean. A score that no random sample has labelled shows nothing. */
export function CorrectedMean({ summary }: { summary: Schemas["ScoreSummary"] | undefined }) {
  const { corrected, uncorrected } = summary ?? {};
  if (!corrected && !uncorrected) return null;
  const [low, high] = corrected?.scale ?? [0, 1];
  const note = corrected ? (
    <>
      <div>95% interval {intervalOf(corrected)}</div>
      <div>{basisOf(corrected)}</div>
      {corrected.covered_share < 1 && <div>On those the judge gives {score(corrected.judge_mean)}</div>}
    </>
  ) : (
    <WithCode text={capitalized(uncorrected ?? "")} />
  );
  return (
    <Stat label={`Corrected by people${low === 0 && high === 1 ? "" : `, ${low} to ${high}`}`} note={note} wide>
      {corrected ? score(corrected.mean) : NONE}
    </Stat>
  );
}
