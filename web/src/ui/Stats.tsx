import type { ReactNode } from "react";
import styles from "./Stats.module.css";

export function Stats({ children }: { children: ReactNode }) {
  return <dl className={styles.stats}>{children}</dl>;
}

interface Props {
  label: string;
  note?: ReactNode;
  /** For a long note. */
  wide?: boolean;
  children: ReactNode;
}

export function Stat({ label, note, wide, children }: Props) {
  return (
    <div data-wide={wide}>
      <dt>{label}</dt>
      <dd className={styles.value}>{children}</dd>
      <dd>{note}</dd>
    </div>
  );
}
