import { Group, List, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { IntervalBar } from "@/charts/Bars";
import type { Pair } from "@/filters/Cohorts";
import { count, money, signed, title } from "@/lib/format";
import { greatest } from "@/lib/lists";
import { sampleNote } from "@/lib/sample";
import type { Tone } from "@/lib/scores";
import { CohortCosts } from "@/pages/bill/CohortCosts";
import { DataTable } from "@/ui/DataTable";
import { LinkButton } from "@/ui/LinkButton";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import { Cause } from "./Cause";
import { Caveats } from "./Caveats";
import { Movements } from "./Movements";

const VERDICTS: Record<Schemas["Verdict"], Tone> = {
  regressed: "bad",
  improved: "good",
  unchanged: "plain",
  not_comparable: "warn",
  insufficient_data: "warn",
};

export function Diagnosis({ diagnosis, actions }: { diagnosis: Schemas["Diagnosis"]; actions?: ReactNode }) {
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
        <Tag tone={VERDICTS[verdict]}>{title(verdict)}</Tag>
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
      {causes.map((cause, index) => (
        <Cause key={index} cause={cause} rank={index + 1} cohort={[...candidate, ...where]} />
      ))}
      {summary.length > 0 && (
        <Panel title="In short">
          <Sentences sentences={summary} />
        </Panel>
      )}
      <Movements metrics={diagnosis.metrics} />
      <div className="columns" style={{ alignItems: "start" }}>
        {also_changed.length > 0 && (
          <Panel title="Also changed" about="with no measurable effect">
            <Sentences sentences={also_changed.map(({ summary }) => summary)} />
          </Panel>
        )}
        {cost && <Spending cost={cost} pair={diagnosis} />}
      </div>
    </>
  );
}

function Sentences({ sentences }: { sentences: string[] }) {
  return (
    <Stack component={List} gap={4}>
      {sentences.map((sentence, index) => (
        <List.Item key={index}>
          <WithCode text={sentence} />
        </List.Item>
      ))}
    </Stack>
  );
}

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
