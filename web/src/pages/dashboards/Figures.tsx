// The shapes that have no axis. A metric and a query draw them alike.

import { Link } from "@tanstack/react-router";
import { greatest } from "@/lib/lists";
import type { View } from "@/lib/view";
import { usePaged } from "@/ui/Paged";
import styles from "./charts.module.css";

export interface Figure {
  label: string;
  value: number;
  text: string;
  traces: View;
}

export function BarList({ figures }: { figures: Figure[] }) {
  const [shown, more] = usePaged(figures, 10);
  const longest = greatest(figures, ({ value }) => Math.abs(value)) || 1;
  return (
    <div className={styles.scroll}>
      <div className={styles.bars}>
        {shown.map(({ label, value, text, traces }, index) => (
          <Link key={index} to="/traces" search={traces}>
            <span className="clip" title={label}>
              {label}
            </span>
            <i data-negative={value < 0} style={{ width: `${(100 * Math.abs(value)) / longest}%` }} />
            <b>{text}</b>
          </Link>
        ))}
      </div>
      {more}
    </div>
  );
}

export function Numbers({ figures }: { figures: Omit<Figure, "value">[] }) {
  const [shown, more] = usePaged(figures, 8);
  return (
    <div className={styles.scroll}>
      <div className={styles.numbers}>
        {shown.map(({ label, text, traces }, index) => (
          <Link key={index} to="/traces" search={traces}>
            <b>{text}</b>
            {label}
          </Link>
        ))}
      </div>
      {more}
    </div>
  );
}
