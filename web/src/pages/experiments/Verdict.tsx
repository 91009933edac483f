import { Group, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Tags } from "lucide-react";
import type { Schemas } from "@/api/client";
import { useIsAdmin } from "@/api/hooks";
import { count, plural } from "@/lib/format";
import { unique } from "@/lib/lists";
import styles from "@/pages/diagnose/Cause.module.css";
import { VerdictTag } from "@/pages/diagnose/VerdictTag";
import { LinkButton } from "@/ui/LinkButton";
import { Sentences } from "@/ui/Sentences";
import { Tag } from "@/ui/Tag";
import { DatasetLink, keptPromptOf, StateTag, taskOf } from "./parts";

type Comparison = Schemas["ExperimentComparison"];

function headlineOf({ verdict, baseline, candidate, items, needed_items }: Comparison) {
  const on = `on ${plural(items, "paired item")}`;
  const needed = needed_items ? `. It would take about ${plural(needed_items, "more item")}` : "";
  return {
    improved: `“${candidate.name}” is better than “${baseline.name}”, ${on}`,
    regressed: `“${candidate.name}” is worse than “${baseline.name}”, ${on}`,
    unchanged: `“${candidate.name}” is as good as “${baseline.name}”, ${on}`,
    insufficient_data: `It is too soon to tell, ${on}${needed}`,
    not_comparable: "The two cannot be compared",
  }[verdict];
}

/** The verdict, what was left out of it, and the next step. */
export function Verdict({ comparison }: { comparison: Comparison }) {
  const { verdict, passed, summary, reasons, metrics, needed_items } = comparison;
  const deciding = metrics.filter(({ decides }) => decides).map(({ summary }) => summary);
  // The other metrics are in the chart below, and the items that are needed are in the headline.
  const notes = summary.filter((sentence) => !metrics.some(({ summary }) => summary === sentence));
  const sentences = unique([...deciding, ...reasons, ...notes.slice(needed_items ? 1 : 0)]);
  return (
    <section className={styles.cause} aria-label="Verdict">
      <div className={styles.story}>
        <div>
          <VerdictTag verdict={verdict} />{" "}
          <Tag tone={passed ? "plain" : "bad"}>{passed ? "passes the gate" : "blocked by the gate"}</Tag>
        </div>
        <h2>{headlineOf(comparison)}</h2>
        <Sentences sentences={sentences} />
        {verdict === "improved" && <Release candidate={comparison.candidate} />}
      </div>
      <div className={styles.evidence}>
        <Side title="Baseline" experiment={comparison.baseline} />
        <Side title="Candidate" experiment={comparison.candidate} />
      </div>
    </section>
  );
}

function Release({ candidate }: { candidate: Schemas["Experiment"] }) {
  const isAdmin = useIsAdmin();
  const prompt = keptPromptOf(candidate);
  if (!prompt) return null;
  return (
    <Group gap={8} mt={4}>
      <LinkButton
        variant="filled"
        to="/prompts/$name"
        params={{ name: prompt.name }}
        search={{ version: prompt.version }}
        leftSection={<Tags />}
      >
        {isAdmin ? "Move a label to" : "Open"} {candidate.prompt}
      </LinkButton>
      {!isAdmin && <small className="muted">An admin can move a label to it.</small>}
    </Group>
  );
}

function Side({ title, experiment }: { title: string; experiment: Schemas["Experiment"] }) {
  const { id, name, state, totals } = experiment;
  return (
    <div role="group" aria-label={title} style={{ overflowWrap: "anywhere" }}>
      <span className="muted">{title}</span>{" "}
      <Link to="/experiments/$id" params={{ id }} style={{ fontWeight: 600 }}>
        {name}
      </Link>{" "}
      {state !== "done" && <StateTag experiment={experiment} />}{" "}
      {totals.failed > 0 && <Tag tone="bad">{count(totals.failed)} failed</Tag>}
      <Text component="div" fz="xs" c="dimmed">
        <div>{taskOf(experiment)}</div>
        <DatasetLink experiment={experiment} />
      </Text>
    </div>
  );
}
