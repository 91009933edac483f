import type { ReactNode } from "react";
import styles from "./Panel.module.css";

interface Props {
  title?: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** The content reaches the edges, as a table does. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, about, actions, flush, children }: Props) {
  return (
    <section className={styles.panel} aria-label={title}>
      {title && (
        <div className={styles.head}>
          <h2>{title}</h2>
          <div className={styles.about}>{about}</div>
          {actions}
        </div>
      )}
      <div className={flush ? undefined : styles.body}>{children}</div>
    </section>
  );
}
