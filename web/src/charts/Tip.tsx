import type { ReactNode } from "react";
import styles from "./charts.module.css";

/** What a chart shows under the pointer. */
export function Tip({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className={styles.tip}>
      <b>{title}</b>
      {children}
    </div>
  );
}
