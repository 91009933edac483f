import { Kbd, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { OptionButtons } from "./OptionButtons";
import { PREFERENCES } from "./options";
import styles from "./Review.module.css";
import { useKeys } from "./useKeys";

interface Props {
  preferred: Schemas["Preferred"] | undefined;
  onChange: (preferred: Schemas["Preferred"]) => void;
}

export function PairQuestion({ preferred, onChange }: Props) {
  useKeys(
    Object.fromEntries(PREFERENCES.flatMap(({ value, keys }) => keys.map((key) => [key, () => void onChange(value)]))),
  );
  return (
    <Stack role="group" aria-label="Which answer is better?" gap={6}>
      <Text fw={600}>Which answer is better?</Text>
      <OptionButtons options={PREFERENCES} chosen={preferred} onChoose={onChange} />
      <Text fz="xs" c="dimmed" className={styles.key}>
        <Kbd size="xs">←</Kbd> <Kbd size="xs">→</Kbd> also choose an answer
      </Text>
    </Stack>
  );
}
