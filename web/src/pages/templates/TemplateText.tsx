import { Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { SOURCES } from "@/charts/colors";
import { whyMissing } from "@/text/Missing";
import { LONG, Plain } from "@/text/Plain";
import { Fold } from "@/ui/Fold";
import styles from "./TemplateText.module.css";

/** A name between braces. The braces of JSON in a prompt do not match. */
const SLOT = /(\{[\p{L}\p{N}_.-]+\})/u;
/** A longer text starts folded, so that the next version stays in reach. */
export const LONGEST_OPEN = 1500;

export function TemplateText({ version }: { version: Schemas["TemplateVersion"] }) {
  const mayReadText = useMayReadText();
  if (version.system == null && version.user == null) {
    return <Text c="dimmed">{mayReadText ? "There is no text to show" : whyMissing("withheld")}.</Text>;
  }
  return (
    <div className="columns" style={{ alignItems: "start" }}>
      {(["system", "user"] as const).map((role) => {
        const text = version[role];
        if (text == null) return null;
        const { label, color } = SOURCES[role];
        return (
          <Fold key={role} title={label} color={color} text={text} startsOpen={text.length <= LONGEST_OPEN}>
            <WithSlots text={text} slot={SLOT} />
          </Fold>
        );
      })}
    </div>
  );
}

export function WithSlots({ text, slot }: { text: string; slot: RegExp }) {
  if (text.length > LONG) return <Plain text={text} />;
  return (
    <div className={styles.text}>
      {text.split(slot).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}
    </div>
  );
}
