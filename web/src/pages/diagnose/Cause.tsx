import type { Schemas } from "@/api/client";
import { StackedBar } from "@/charts/Bars";
import { percent } from "@/lib/format";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import styles from "./Cause.module.css";
import { Details, DiffLink, Inseparable, TracesLink } from "./CauseParts";
import { metricWords } from "./names";

interface Props {
  cause: Schemas["Cause"];
  rank: number;
  /** The filters of the candidate. */
  cohort: string[];
}

export function Cause({ cause, rank, cohort }: Props) {
  const { kind, evidence, share, within, experiment } = cause;
  // Such a cause is what is left when no recorded change explains the movement.
  const isGuess = kind === "provider" || (kind === "other" && cause.changes.length === 0);
  return (
    <section className={styles.cause} aria-label={`Cause ${rank}`}>
      <div className={styles.story}>
        <div>
          <Tag tone="accent">Cause {rank}</Tag> {isGuess && <Tag tone="warn">not seen in the traces</Tag>}{" "}
          {within && <Tag>clearest for {within}</Tag>}
        </div>
        <h2>{cause.summary}</h2>
        <Details cause={cause} />
        <Inseparable causes={[cause]} />
        {experiment && (
          <p>
            <WithCode text={experiment} />
          </p>
        )}
        <p>
          <b>Next:</b> <WithCode text={cause.next} /> <TracesLink cause={cause} cohort={cohort} />
        </p>
      </div>
      <div className={styles.evidence}>
        {share != null && (
          <>
            <div>
              <strong>{percent(Math.round(100 * Math.min(share, 1)) / 100)}</strong>
              <span className="muted">
                of the change in {metricWords(cause.metric)}
                {isGuess && " has no recorded cause"}
              </span>
            </div>
            {!isGuess && (
              <StackedBar whole={1} parts={[{ label: "Explained", color: "var(--violet)", value: share }]} />
            )}
          </>
        )}
        {evidence && (
          <DiffLink
            evidence={evidence}
            about={isGuess ? "A trace of each cohort" : "A trace without the cause beside one with it"}
          />
        )}
      </div>
    </section>
  );
}
