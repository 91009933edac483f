import type { Schemas } from "@/api/client";
import { WithCode } from "@/ui/WithCode";
import styles from "./Cause.module.css";
import { Details, DiffLink, Inseparable, TracesLink } from "./CauseParts";
import { metricWords } from "./names";

type Cause = Schemas["Cause"];

/** Causes that the data cannot tell apart. None has a number or a share, and they have one next step and one pair. */
export function Equals({ causes, cohort }: { causes: [Cause, ...Cause[]]; cohort: string[] }) {
  const [{ metric, next, evidence }] = causes;
  // An alert keeps only the causes that are about it, which may leave one of a set.
  const isAlone = causes.length === 1;
  const heading = isAlone ? "The data cannot tell whether this is the cause" : "The data cannot tell these apart";
  return (
    <section className={styles.cause} aria-label={heading}>
      <div className={styles.story}>
        <h2>{heading}</h2>
        {!isAlone && (
          <p className="muted">Any of them may explain the change in {metricWords(metric)}. They are in no order.</p>
        )}
        {causes.map((cause, index) => (
          <article key={index} className={styles.equal}>
            <h3>{cause.summary}</h3>
            <Details cause={cause} />
            <p>
              {cause.experiment && <WithCode text={cause.experiment} />} <TracesLink cause={cause} cohort={cohort} />
            </p>
          </article>
        ))}
        <Inseparable causes={causes} />
        <p>
          <b>Next:</b> <WithCode text={next} />
        </p>
      </div>
      <div className={styles.evidence}>
        {evidence && <DiffLink evidence={evidence} about="A trace without the changes beside one with them" />}
      </div>
    </section>
  );
}
