import type { Schemas } from "@/api/client";
import type { Tone } from "@/lib/scores";
import { Tag } from "@/ui/Tag";

const VERDICTS: Record<Schemas["Verdict"], { label: string; tone: Tone }> = {
  regressed: { label: "Regressed", tone: "bad" },
  improved: { label: "Improved", tone: "good" },
  unchanged: { label: "Unchanged", tone: "plain" },
  not_comparable: { label: "Not comparable", tone: "warn" },
  insufficient_data: { label: "Cannot tell", tone: "warn" },
};

export function VerdictTag({ verdict }: { verdict: Schemas["Verdict"] }) {
  return <Tag tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].label}</Tag>;
}
