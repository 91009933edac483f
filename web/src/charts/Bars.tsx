// Bars that are small enough for a table's cell.

import { Link } from "@tanstack/react-router";
import { sum } from "@/lib/lists";
import type { View } from "@/lib/view";
import styles from "./charts.module.css";

export interface Part {
  label: string;
  color: string;
  value: number;
  /** The value as it is written. */
  text?: string;
}

/** Parts side by side, out of `whole` or else of their sum. */
export function StackedBar({ parts, whole, height = 8 }: { parts: Part[]; whole?: number; height?: number }) {
  const total = whole || sum(parts, (part) => part.value) || 1;
  const describe = ({ label, text }: Part) => `${label} ${text ?? ""}`;
  return (
    <div className={styles.stack} style={{ height }} role="img" aria-label={parts.map(describe).join(", ") || "None"}>
      {parts.map((part) => (
        <i
          key={part.label}
          title={describe(part)}
          style={{ width: `${(100 * part.value) / total}%`, background: part.color }}
        />
      ))}
    </div>
  );
}

/** A part with `traces` is a link to them. */
export function Legend({ parts }: { parts: (Omit<Part, "value"> & { traces?: View })[] }) {
  return (
    <ul className={styles.legend}>
      {parts.map(({ label, color, text, traces }) => (
        <li key={label}>
          <i style={{ background: color }} />
          {traces ? (
            <Link to="/traces" search={traces}>
              {label}
            </Link>
          ) : (
            label
          )}{" "}
          {text && <b>{text}</b>}
        </li>
      ))}
    </ul>
  );
}

interface IntervalProps {
  value: number;
  interval: number[];
  /** What the edges of the bar stand for, on each side of zero. */
  reach: number;
  color: string;
}

/** A change and its interval, against a line at zero. The figures stand beside it, so it is only a picture. */
export function IntervalBar({ value, interval: [low = value, high = value], reach, color }: IntervalProps) {
  const at = (point: number) => 50 + 48 * Math.max(-1, Math.min(1, point / (reach || 1)));
  return (
    <div className={styles.interval} style={{ color }} aria-hidden>
      <i style={{ left: `${at(low)}%`, width: `${at(high) - at(low)}%` }} />
      <b style={{ left: `${at(value)}%` }} />
    </div>
  );
}
