import type { ReactNode } from "react";
import styles from "./Panel.module.css";

interface Props {
  title?: string;
  /** That of its heading. */
  level?: 2 | 3;
  about?: ReactNode;
  actions?: ReactNode;
  /** The content reaches the edges, as a table does. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, level = 2, about, actions, flush, children }: Props) {
  const Heading = `h${level}` as const;
  return (
    <section className={styles.panel} aria-label={title}>
      {title && (
        <div className={styles.head}>
          <Heading>{title}</Heading>
          <div className={styles.about}>{about}</div>
          {actions}
        </div>
      )}
      <div className={flush ? undefined : styles.body}>{children}</div>
    </section>
  );
}
