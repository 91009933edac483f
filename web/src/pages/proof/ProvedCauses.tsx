import { Fragment } from "react";
import type { Schemas } from "@/api/client";
import { plural } from "@/lib/format";
import { signedRange } from "@/lib/units";
import styles from "@/pages/diagnose/Cause.module.css";
import { metricWords } from "@/pages/diagnose/names";
import { Facts } from "@/ui/Facts";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import { Passages } from "./Passages";
import { formatOf } from "./words";

type Proof = Schemas["Proof"];

/** What the experiment showed, down to the words, and what undoing it does. */
export function ProvedCauses({ proof }: { proof: Proof }) {
  const { causes, suspects, fix } = proof;
  const passages = suspects.filter(({ verdict }) => verdict === "cause").flatMap((suspect) => suspect.passages);
  if (causes.length + passages.length === 0) return null;
  return (
    <section className={styles.cause} aria-label="What is proved">
      <div className={styles.story}>
        {causes.map(({ summary, by_elimination }, index) => (
          <Fragment key={index}>
            <div>
              <Tag tone="accent">Proved cause</Tag>{" "}
              {by_elimination && (
                <Tag tone="warn" title="It could not be undone, and is what remains">
                  by elimination
                </Tag>
              )}
            </div>
            <h2>{summary}</h2>
          </Fragment>
        ))}
        {passages.length > 0 && <Passages passages={passages} />}
        {fix && (
          <p className="muted">
            <WithCode text={fix.summary} />
          </p>
        )}
      </div>
      <div className={styles.evidence}>{fix && <Recovery proof={proof} fix={fix} />}</div>
    </section>
  );
}

function Recovery({ proof, fix }: { proof: Proof; fix: Schemas["Fix"] }) {
  const format = formatOf(proof);
  return (
    <>
      <div>
        <strong>
          {format(fix.before)} → {format(fix.after)}
        </strong>
        <span className="muted">
          {proof.metric && metricWords(proof.metric.name)} with the fix, on {plural(fix.traces, "fresh trace")}
        </span>
      </div>
      <Facts facts={[["95% interval of the gain", signedRange(fix.interval, format)]]} />
    </>
  );
}
