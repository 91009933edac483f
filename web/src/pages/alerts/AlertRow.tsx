import { Link } from "@tanstack/react-router";
import { BellRing, CircleCheck } from "lucide-react";
import type { Schemas } from "@/api/client";
import { moment, title } from "@/lib/format";
import styles from "./AlertRow.module.css";

export function AlertRow({ alert }: { alert: Schemas["Alert"] }) {
  const { id, kind, summary, fired_time, resolved_time } = alert;
  return (
    <Link to="/alerts/$id" params={{ id }} className={styles.row} data-open={!resolved_time}>
      {resolved_time ? <CircleCheck /> : <BellRing />}
      <div>
        <b>{title(kind)}</b>{" "}
        <span className="muted">
          {moment(fired_time)}
          {resolved_time && `, resolved ${moment(resolved_time)}`}
        </span>
        <div>{summary}</div>
      </div>
      <span className={styles.why}>See why →</span>
    </Link>
  );
}
