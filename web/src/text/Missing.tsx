import { Text } from "@mantine/core";
import { EyeOff } from "lucide-react";
import type { Schemas } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { Notice } from "@/ui/Tag";

type State = Schemas["TextState"] | undefined;

const REASONS = {
  withheld: ["Text hidden by your role", "You have the metadata role. The text role can read the text."],
  expired: ["Text expired", "It is older than the project keeps text."],
  erased: ["Text erased", "It was removed for good."],
  not_captured: ["Text not captured", "Only its hashes were kept."],
  damaged: ["Text damaged", "It cannot be read. To learn what to do, run tellwhy verify."],
} as const;

const reasonOf = (state: State) => (state && state !== "kept" ? REASONS[state] : undefined);

/** In a few words, why there is no text. */
export const whyMissing = (state: State) => reasonOf(state)?.[0];

/** In place of text that the server left out without saying why. */
export function TextGone() {
  return <Text c="dimmed">{useMayReadText() ? "There is no text to show" : whyMissing("withheld")}.</Text>;
}

export function Missing({ state }: { state: State }) {
  const reason = reasonOf(state);
  if (!reason) return null;
  return (
    <Notice tone="warn" icon={<EyeOff />}>
      <b>{reason[0]}.</b> {reason[1]} Structure, tokens, cost and scores are all here.
    </Notice>
  );
}
