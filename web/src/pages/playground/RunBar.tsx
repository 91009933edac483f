import { Button, Kbd, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { Play, Square } from "lucide-react";
import { api, type Schemas } from "@/api/client";
import { count, money, plural } from "@/lib/format";
import { Outcome } from "@/ui/Outcome";
import { Progress } from "@/ui/Progress";
import styles from "./Playground.module.css";
import { runTrial, stopTrial, useTrial, type Case } from "./trials";
import { definitionOf, isSame, type Variant } from "./variant";

interface Props {
  draftKey: string;
  variants: Variant[];
  cases: Case[];
  scores: string[];
  /** Why nothing can be run now. */
  obstacle?: string;
}

function spending({ calls, judge_calls, cost_usd }: Schemas["PlaygroundPlan"]) {
  const judged = judge_calls > 0 ? `, ${count(judge_calls)} of them the judge’s` : "";
  const cost =
    cost_usd == null ? "A model has no price, so the cost is not known" : `They cost about ${money(cost_usd)}`;
  return `This takes ${plural(calls, "call")}${judged}. ${cost}.`;
}

/** Runs and stops a trial. With more than one case, it asks first. */
export function RunBar({ draftKey, variants, cases, scores, obstacle }: Props) {
  const trial = useTrial(draftKey);
  const estimate = api.useMutation("post", "/api/v1/playground-plan");
  const body = {
    definitions: variants.map(({ fields }) => definitionOf(fields)),
    items: cases.map(({ item }) => item),
    scores,
  };
  // An estimate holds only for what it was asked about.
  const isEstimated = !estimate.isIdle && isSame(estimate.variables.body, body);

  function start() {
    estimate.reset();
    void runTrial(draftKey, variants, cases, scores);
  }

  function run() {
    if (obstacle || trial?.isRunning || estimate.isPending) return;
    if (cases.length > 1) estimate.mutate({ body });
    else start();
  }
  // It works in every box, but not under a dialog.
  useHotkeys([["mod+Enter", ({ repeat }) => repeat || document.querySelector("[aria-modal]") || run()]], []);

  // The first button has one key in each state, so that it keeps the focus.
  if (trial?.isRunning) {
    const all = trial.answers.flat();
    const done = all.filter(({ state }) => state === "done").length;
    return (
      <div className={styles.bar}>
        <Button key="run" variant="default" size="xs" leftSection={<Square />} onClick={() => stopTrial(draftKey)}>
          Stop
        </Button>
        <div style={{ flex: 1 }}>
          <Progress label="Answers so far" done={done} total={all.length} text={`${done} of ${all.length}`} />
        </div>
      </div>
    );
  }
  if (isEstimated && estimate.data) {
    return (
      <div className={styles.bar} data-asks>
        <Button key="run" size="xs" onClick={start}>
          Yes, run
        </Button>
        <Button variant="default" size="xs" onClick={estimate.reset}>
          No
        </Button>
        <Text role="status">{spending(estimate.data)}</Text>
      </div>
    );
  }
  const size = `${plural(variants.length, "variant")} on ${plural(cases.length, "input")}`;
  return (
    <div className={styles.bar}>
      {" "}
      <Button
        key="run"
        size="xs"
        leftSection={<Play />}
        disabled={!!obstacle}

        onClick={run}
      >
        Run
      </Button>
      {isEstimated && estimate.error ? (
        <Outcome of={estimate} />
      ) : (
        <Text role="status" c={obstacle ? "var(--warn)" : "dimmed"}>
          {obstacle ?? (estimate.isPending ? "Estimating the cost…" : `${size}. Each call is paid for`)}
        </Text>
      )}
      <Kbd size="xs" ml="auto">
        Ctrl Enter
      </Kbd>
    </div>
  );
}
