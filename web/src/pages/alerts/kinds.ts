import type { Schemas } from "@/api/client";
import { title } from "@/lib/format";

type Kind = Schemas["AlertKind"];

export const nameOf = (kind: Kind) => (kind === "judge_failing" ? "The judge is failing" : title(kind));

interface Step {
  advice: string;
  label: string;
  to: "/settings" | "/bill" | "/traces";
  /** The section of the settings. Any other page gets the alert's filters. */
  tab?: string;
}

/** These alerts come of a plain count and compare no cohorts, so in place of a diagnosis they have a next step. */
export const NEXT_STEPS: Partial<Record<Kind, Step>> = {
  judge_failing: {
    advice:
      "Check the judge’s model, address and key, and test the connection. A score or a passing test resolves this.",
    label: "Open the judge’s settings",
    to: "/settings",
    tab: "rubrics",
  },
  budget: { advice: "See what the money went on.", label: "Open the bill", to: "/bill" },
  hung_traces: {
    advice: "Their root spans have not come. The last span of each shows where it stopped.",
    label: "Open the traces",
    to: "/traces",
  },
};
