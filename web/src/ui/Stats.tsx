import type { ReactNode } from "react";
import styles from "./Stats.module.css";

export function Stats({ children }: { children: ReactNode }) {
  return <dl className={styles.stats}>{children}</dl>;
}

export function Stat({ label, note, children }: { label: string; note?: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd className={styles.value}>{children}</dd>
      <dd>{note}</dd>
    </div>
  );
}
