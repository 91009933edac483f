import type { ReactNode } from "react";
import type { Tone } from "@/lib/scores";
import styles from "./Tag.module.css";

export function Tag({ tone = "plain", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={styles.tag} data-tone={tone} title={title}>
      {children}
    </span>
  );
}

export function Notice({ tone = "plain", icon, children }: { tone?: Tone; icon: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.notice} data-tone={tone}>
      {icon}
      <div>{children}</div>
    </div>
  );
}
