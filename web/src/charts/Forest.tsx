import type { ReactNode } from "react";
import styles from "./Forest.module.css";

export interface Axis {
  from: number;
  to: number;
  /** Lines through every row. The one at zero is solid. */
  marks: { at: number; label: string }[];
}

export interface Estimate {
  key: string;
  label: ReactNode;
  value?: number | null;
  interval?: number[] | null;
  color: string;
  /** The value and the interval, as they are written. */
  figures: ReactNode;
}

interface Props {
  label: string;
  /** Of the column of figures. */
  heading: string;
  axis: Axis;
  rows: Estimate[];
}

const placeOf = (point: number, { from, to }: Axis) => 100 * Math.max(0, Math.min(1, (point - from) / (to - from)));

/** Estimates with their intervals, on one axis. The figures stand beside them, so the bars are only a picture. */
export function Forest({ label, heading, axis, rows }: Props) {
  return (
    <div className={styles.forest}>
      <div className={styles.head}>
        <div className={styles.label}>{label}</div>
        <div className={styles.plot} aria-hidden>
          {axis.marks.map(({ at, label }) => (
            <span key={at} style={{ left: `${placeOf(at, axis)}%` }}>
              {label}
            </span>
          ))}
        </div>
        <div className={styles.figures}>{heading}</div>
      </div>
      <ul aria-label={label}>
        {rows.map((row) => (
          <li key={row.key}>
            <div className={styles.label}>{row.label}</div>
            <Plot row={row} axis={axis} />
            <div className={styles.figures}>{row.figures}</div>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Plot({ row: { value, interval, color }, axis }: { row: Estimate; axis: Axis }) {
  const [low, high] = interval ?? [];
  return (
    <div className={styles.plot} style={{ color }} aria-hidden>
      {axis.marks.map(({ at }) => (
        <hr key={at} data-zero={at === 0} style={{ left: `${placeOf(at, axis)}%` }} />
      ))}
      {low != null && high != null && (
        <i
          data-below={low < axis.from}
          data-above={high > axis.to}
          style={{ left: `${placeOf(low, axis)}%`, right: `${100 - placeOf(high, axis)}%` }}
        />
      )}
      {value != null && <b style={{ left: `${placeOf(value, axis)}%` }} />}
    </div>
  );
}
