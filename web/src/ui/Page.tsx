import type { ReactNode } from "react";
import styles from "./Page.module.css";

interface Props {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** The page is as tall as the window, and scrolls within. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, about, actions, fill, children }: Props) {
  return (
    <div className={styles.page} data-fill={fill}>
      <title>{`${title} · tellwhy`}</title>
      <div className={styles.head}>
        <h1>{title}</h1>
        <div className={styles.about}>{about}</div>
        {actions}
      </div>
      {children}
    </div>
  );
}
