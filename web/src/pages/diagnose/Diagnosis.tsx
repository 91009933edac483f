import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { IntervalBar } from "@/charts/Bars";
import type { Pair } from "@/filters/Cohorts";
import { count, money, signed, title } from "@/lib/format";
import { greatest, unique } from "@/lib/lists";
import { sampleNote } from "@/lib/sample";
import { CohortCosts } from "@/pages/bill/CohortCosts";
import { DataTable } from "@/ui/DataTable";
import { LinkButton } from "@/ui/LinkButton";
import { Panel } from "@/ui/Panel";
import { Sentences } from "@/ui/Sentences";
import { CommonAnswers, TypicalAnswers } from "./Answers";
import { Causes } from "./Causes";
import { Caveats } from "./Caveats";
import { CorrectedMovements } from "./CorrectedMovements";
import { Movements } from "./Movements";
import { VerdictTag } from "./VerdictTag";

interface Props {
  diagnosis: Schemas["Diagnosis"];
  actions?: ReactNode;
  /** An experiment outranks what the traces suggest, so it comes before the causes. */
  proof?: ReactNode;
}

export function Diagnosis({ diagnosis, actions, proof }: Props) {
  const { verdict, baseline, candidate, where, traces, causes, cost, also_changed } = diagnosis;
  const extent = [
    `${traces.map(count).join(" and ")} traces`,
    sampleNote(traces, diagnosis.all_traces),
    where.length > 0 && `within ${where.join(" ")}`,
  ];
  // What was set aside is said above the causes.
  const summary = diagnosis.summary.filter((sentence) => !diagnosis.set_aside?.some((one) => one.summary === sentence));
  return (
    <>
      <Group gap={8}>
        <VerdictTag verdict={verdict} />
        <Text fw={600} fz="lg">
          {baseline.join(" ")} → {candidate.join(" ")}
        </Text>
        <Text c="dimmed" mr="auto">
          {extent.filter(Boolean).join(", ")}
        </Text>
        {actions}
        <LinkButton to="/diff" search={{ baseline, candidate, where }}>
          All that changed
        </LinkButton>
      </Group>
      <Caveats diagnosis={diagnosis} />
      {proof}
      <Causes causes={causes} cohort={[...candidate, ...where]} />
      {summary.length > 0 && (
        <Panel title="In short">
          <Sentences sentences={summary} />
        </Panel>
      )}
      {diagnosis.typical_answers && <TypicalAnswers pair={diagnosis.typical_answers} />}
      <CommonAnswers shifts={diagnosis.behaviour ?? []} />
      <Movements metrics={diagnosis.metrics} />
      <CorrectedMovements movements={diagnosis.corrected ?? []} />
      <div className="columns" style={{ alignItems: "start" }}>
        {also_changed.length > 0 && (
          <Panel title="Also changed" about={diagnosis.also_changed_had_no_effect && "with no measurable effect"}>
            <Sentences sentences={unique(also_changed.map(describe))} />
          </Panel>
        )}
        {cost && <Spending cost={cost} pair={diagnosis} />}
      </div>
    </>
  );
}

const describe = ({ summary, cleared_by }: Schemas["Changed"]) => (cleared_by ? `${summary} (${cleared_by})` : summary);

function Spending({ cost, pair }: { cost: Schemas["CostSplit"]; pair: Pair }) {
  const parts = cost.parts.map(({ name, usd }) => ({ name, usd: Number(usd) })).filter(({ usd }) => usd !== 0);
  const reach = greatest(parts, ({ usd }) => Math.abs(usd));
  return (
    <Panel flush title="Spending" about={<CohortCosts pair={pair} costs={[cost.baseline_usd, cost.candidate_usd]} />}>
      <DataTable
        label="Spending"
        rows={parts}
        columns={[
          { title: "Because of", cell: ({ name }) => title(name) },
          {
            title: "Less · more",
            cell: ({ usd }) => (
              <IntervalBar
                value={usd}
                interval={[Math.min(0, usd), Math.max(0, usd)]}
                reach={reach}
                color="var(--slate)"
              />
            ),
          },
          { title: "Change", numeric: true, cell: ({ usd }) => signed(usd, money) },
        ]}
      />
    </Panel>
  );
}
