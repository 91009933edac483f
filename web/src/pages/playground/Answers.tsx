import { Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { memo, useEffect, useRef } from "react";
import { money, plain, shortened, shortId } from "@/lib/format";
import { sum } from "@/lib/lists";
import { Facts } from "@/ui/Facts";
import { Panel } from "@/ui/Panel";
import { Recorded, VariantAnswer } from "./Answer";
import styles from "./Playground.module.css";
import { Totals } from "./Totals";
import { useTrial, type Answer, type Case } from "./trials";
import { isSame, type Variant } from "./variant";

interface Props {
  draftKey: string;
  /** As they are now. */
  variants: Variant[];
  /** What to show before the first run. */
  recorded: Case["recorded"];
}

export function Answers({ draftKey, variants, recorded }: Props) {
  const trial = useTrial(draftKey);
  const place = useRef<HTMLDivElement>(null);
  const running = trial?.isRunning && trial.control;
  useEffect(() => {
    if (running) place.current?.scrollIntoView({ block: "nearest" });
  }, [running]);

  if (!trial) {
    return (
      recorded && (
        <Panel title="Answers">
          <Recorded recorded={recorded} />
        </Panel>
      )
    );
  }

  const all = trial.answers.flat();
  const edited = trial.variants.filter((then) =>
    variants.some((now) => now.letter === then.letter && !isSame(now.fields, then.fields)),
  );
  const about = [
    `${money(sum(all, ({ run }) => run?.spent_usd))} spent`,
    all.some(({ run }) => run && !run.failure && run.cost_usd == null) && "without the calls that have no price",
    all.some(({ state }) => state === "stopped") && "and calls that were under way may still be paid for",
  ];
  const stale = edited.length > 0 && (
    <Text c="var(--warn)" fz="xs">
      These are from before your last edit of {edited.map(({ letter }) => letter).join(" and ")}
    </Text>
  );
  const isMany = trial.cases.length > 1;

  return (
    <div ref={place} className={styles.answers}>
      <Panel title="Answers" about={about.filter(Boolean).join(", ")} actions={stale}>
        <Stack gap={16}>
          {isMany && <Totals trial={trial} />}
          {trial.cases.map((one, row) => (
            <Row
              key={row}
              number={isMany ? row + 1 : undefined}
              of={one}
              variants={trial.variants}
              answers={trial.answers[row]!}
            />
          ))}
        </Stack>
      </Panel>
    </div>
  );
}

interface RowProps {
  /** Given if it is one of several. */
  number?: number;
  of: Case;
  variants: Variant[];
  answers: Answer[];
}

/** While words come, only their own row is drawn again. */
const Row = memo(function Row({ number, of: { item, trace, recorded }, variants, answers }: RowProps) {
  const hasOneModel = new Set(variants.map(({ fields }) => fields.model)).size === 1;
  return (
    <Stack role="group" aria-label={`Input ${number ?? 1}`} gap={6}>
      {number && (
        <Group gap={8} justify="space-between" wrap="nowrap" align="baseline">
          <Text fw={550} style={{ overflowWrap: "anywhere" }}>
            <span className="muted">{number}.</span> {shortened(plain(item.input), 400)}
          </Text>
          {trace && (
            <Link to="/traces/$id" params={{ id: trace.id }} search={{ span: trace.span }} className="mono">
              {shortId(trace.id)}
            </Link>
          )}
        </Group>
      )}
      {number && item.expected != null && <Facts facts={[["Expected", shortened(plain(item.expected), 400)]]} />}
      <div className="columns" style={{ "--column": "13rem" }}>
        {recorded && <Recorded recorded={recorded} />}
        {variants.map(({ letter, fields }, column) => (
          <VariantAnswer
            key={letter}
            letter={letter}
            model={hasOneModel ? undefined : fields.model}
            answer={answers[column]!}
          />
        ))}
      </div>
    </Stack>
  );
});
