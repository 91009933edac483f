import { Link } from "@tanstack/react-router";
import { GitCompareArrows } from "lucide-react";
import type { Schemas } from "@/api/client";
import { StackedBar } from "@/charts/Bars";
import { DIMENSIONS } from "@/filters/dimensions";
import { percent, title } from "@/lib/format";
import { unique } from "@/lib/lists";
import { LinkButton } from "@/ui/LinkButton";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import styles from "./Cause.module.css";

/** The filters that find what a change brought, if any can. */
function filtersOf({ kind, name, to }: Schemas["Changed"]): string[] {
  if (!to) return [];
  if (kind === "flag") return [`flag.${name}=${to}`];
  return name === "model" || DIMENSIONS.includes(name) ? [`${name}=${to}`] : [];
}

interface Props {
  cause: Schemas["Cause"];
  rank: number;
  /** The filters of the candidate. */
  cohort: string[];
}

export function Cause({ cause, rank, cohort }: Props) {
  const { evidence, share, inseparable, within } = cause;
  const marks = cause.changes.flatMap(filtersOf);
  return (
    <section className={styles.cause} aria-label={`Cause ${rank}`}>
      <div className={styles.story}>
        <div>
          <Tag tone="accent">
            Cause {rank} · {title(cause.kind)}
          </Tag>{" "}
          {within && <Tag>only {within}</Tag>}
        </div>
        <h2>{cause.summary}</h2>
        <ul>
          {cause.details.map((detail) => (
            <li key={detail}>{detail}</li>
          ))}
        </ul>
        {inseparable.length > 0 && (
          <p>
            <b>On the same traces, and so just as likely:</b> {inseparable.map(({ summary }) => summary).join("; ")}.{" "}
            {cause.experiment}
          </p>
        )}
        <p>
          <b>Next:</b> <WithCode text={cause.next} />{" "}
          {marks.length > 0 && (
            <Link to="/traces" search={{ where: unique([...cohort, ...marks, ...(within ? [within] : [])]) }}>
              See the traces that have it
            </Link>
          )}
        </p>
      </div>
      <div className={styles.evidence}>
        {share != null && (
          <>
            <div>
              <strong>{percent(Math.round(100 * Math.min(share, 1)) / 100)}</strong>
              <span className="muted">of the change in {cause.metric.replaceAll("_", " ")}</span>
            </div>
            <StackedBar whole={1} parts={[{ label: "Explained", color: "var(--violet)", value: share }]} />
          </>
        )}
        {evidence && (
          <>
            <LinkButton
              to="/diff/$baseline/$candidate"
              params={evidence}
              variant="filled"
              size="sm"
              mt="auto"
              leftSection={<GitCompareArrows />}
            >
              See the diff
            </LinkButton>
            <small className="muted">
              A trace without the cause beside one with it{evidence.same_question && ", for the same question"}
            </small>
          </>
        )}
      </div>
    </section>
  );
}
