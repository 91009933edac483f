import { Link } from "@tanstack/react-router";
import { BellRing, CircleCheck } from "lucide-react";
import type { Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import { WithCode } from "@/ui/WithCode";
import styles from "./AlertRow.module.css";
import { nameOf, NEXT_STEPS } from "./kinds";

export function AlertRow({ alert }: { alert: Schemas["Alert"] }) {
  const { id, kind, summary, fired_time, resolved_time } = alert;
  return (
    <Link to="/alerts/$id" params={{ id }} className={styles.row} data-open={!resolved_time}>
      {resolved_time ? <CircleCheck /> : <BellRing />}
      <div>
        <b>{nameOf(kind)}</b>{" "}
        <span className="muted">
          {moment(fired_time)}
          {resolved_time && `, resolved ${moment(resolved_time)}`}
        </span>
        <div>
          <WithCode text={summary} />
        </div>
      </div>
      <span className={styles.why}>{kind in NEXT_STEPS ? "See what to do" : "See why"} →</span>
    </Link>
  );
}
