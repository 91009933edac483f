import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import styles from "./AnswerCard.module.css";

/** One of some answers that stand side by side. Their footers are level. */
export function AnswerCard({ label, footer, children }: { label: string; footer: ReactNode; children: ReactNode }) {
  return (
    <div role="group" aria-label={label} className={styles.answer}>
      <Text fz="xs" fw={600}>
        {label}
      </Text>
      {children}
      <Group gap={6} mt="auto">
        {footer}
      </Group>
    </div>
  );
}
