import { Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { count, duration, money, NONE, score, title } from "@/lib/format";
import { sum, unique } from "@/lib/lists";
import { DataTable, type Column } from "@/ui/DataTable";
import { Tag } from "@/ui/Tag";
import type { Trial } from "./trials";

type Run = Schemas["ExperimentRun"];

interface Row {
  letter: string;
  answered: Run[];
  failed: number;
}

const mean = (values: number[]) => (values.length > 0 ? sum(values, (value) => value) / values.length : undefined);

/** Each variant's means over the cases. A mean that leaves any case out says so. */
export function Totals({ trial: { variants, cases, answers } }: { trial: Trial }) {
  const rows = variants.map(({ letter }, column): Row => {
    const runs = answers.flatMap((row) => row[column]?.run ?? []);
    const answered = runs.filter(({ failure }) => !failure);
    return { letter, answered, failed: runs.length - answered.length };
  });
  const names = unique(rows.flatMap(({ answered }) => answered.flatMap(({ scores = {} }) => Object.keys(scores))));

  const meanOf = (name: string, figure: (run: Run) => unknown, format: (value?: number) => string): Column<Row> => ({
    title: name,
    numeric: true,
    cell({ answered }) {
      const values = answered.flatMap((run) => (figure(run) == null ? [] : Number(figure(run))));
      if (values.length === 0) return NONE;
      return (
        <>
          {values.length < cases.length && <small className="muted">({count(values.length)} only) </small>}
          {format(mean(values))}
        </>
      );
    },
  });
  const columns: Column<Row>[] = [
    { title: "Variant", cell: ({ letter }) => <b>{letter}</b> },
    {
      title: "Answered",
      cell: ({ answered, failed }) => (
        <>
          {count(answered.length)} of {count(cases.length)} {failed > 0 && <Tag tone="bad">{count(failed)} failed</Tag>}
        </>
      ),
    },
    ...names.map((name) => meanOf(title(name), (run) => run.scores?.[name], score)),
    meanOf("Cost per call", (run) => run.cost_usd, money),
    meanOf("Latency", (run) => run.latency_ms, duration),
  ];

  return (
    <div>
      <DataTable label="Means" rows={rows} columns={columns} />
      <Text c="dimmed" fz="xs" mt={6}>
        These means are a first look. To test a difference, run each variant as an experiment.
      </Text>
    </div>
  );
}
