import { Button, Group, SegmentedControl, Stack, Textarea, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState, type SyntheticEvent } from "react";
import type { Schemas } from "@/api/client";
import { ByInput, MetricSelect } from "@/charts/MetricInputs";
import { FilterInput } from "@/filters/FilterInput";
import { Dialog } from "@/ui/Dialog";
import { Outcome } from "@/ui/Outcome";
import { ChartBody, titleOf } from "./ChartPanel";
import styles from "./charts.module.css";
import type { Chart } from "./saving";
import { ShapeSelect } from "./ShapeSelect";

const COLUMNS: Record<Schemas["ChartShape"], string> = {
  line: "The first column runs along the bottom. Each column of numbers is a line, and a column of text splits it.",
  bar: "The first column names each bar, and the next column of numbers is its length.",
  number: "Each column of the first row is shown.",
  table: "A column named trace_id opens its traces.",
};

interface Props {
  /** None for a new one. */
  chart?: Chart;
  shared: string[];
  saving: { error: unknown; isSuccess: boolean; isPending: boolean };
  onSave: (chart: Chart) => void;
  onClose: () => void;
}

/** The preview's links would leave the page, and the form with it. */
function ignore(event: SyntheticEvent) {
  event.preventDefault();
  event.stopPropagation();
}

export function ChartDialog({ chart: old, shared, saving, onSave, onClose }: Props) {
  const [form, setForm] = useState({
    source: old?.sql == null ? "Metric" : "SQL",
    title: old?.title ?? "",
    metric: old?.metric ?? "traces",
    by: old?.by ?? "",
    sql: old?.sql ?? "",
    where: old?.where ?? [],
    shape: old?.shape ?? "line",
  });
  const change = (changes: Partial<typeof form>) => setForm({ ...form, ...changes });
  const chartOf = ({ source, title, metric, by, sql, where, shape }: typeof form): Chart => ({
    ...(source === "SQL" ? { sql } : { metric, by: by.trim() || null }),
    title: title.trim(),
    where,
    shape,
  });
  const chart = chartOf(form);
  const previewed = chartOf(useDebouncedValue(form, 600)[0]);
  const isWhole = ({ metric, sql }: Chart) => !!(metric ?? sql?.trim());

  return (
    <Dialog opened size="xl" title={old ? "Edit the chart" : "Add a chart"} onClose={onClose}>
      <Stack gap="sm">
        <div className="columns" style={{ "--column": "12rem", alignItems: "end" }}>
          <TextInput
            data-autofocus
            label="Title"
            placeholder={titleOf(chart)}
            value={form.title}
            onChange={({ target }) => change({ title: target.value })}
          />
          <ShapeSelect value={form.shape} onChange={(shape) => change({ shape })} />
          <SegmentedControl
            aria-label="Source"
            data={["Metric", "SQL"]}
            value={form.source}
            onChange={(source) => change({ source })}
          />
        </div>
        {form.source === "SQL" ? (
          <Textarea
            label="Query"
            description={`Its tables hold only the traces that the filters find. ${COLUMNS[form.shape]}`}
            autosize
            minRows={3}
            maxRows={12}
            spellCheck={false}
            placeholder="SELECT feature, sum(cost_usd) AS cost_usd FROM traces GROUP BY feature"
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            value={form.sql}
            onChange={({ target }) => change({ sql: target.value })}
          />
        ) : (
          <div className="columns" style={{ "--column": "12rem" }}>
            <MetricSelect value={form.metric} onChange={(metric) => change({ metric })} />
            <ByInput label="Group by" metric={form.metric} value={form.by} onChange={(by) => change({ by })} />
          </div>
        )}
        <div>
          <FilterInput
            labelled
            name="Its own filter"
            placeholder="On top of the dashboard’s"
            filters={form.where}
            onChange={(where) => change({ where })}
          />
        </div>
        <section
          aria-label="Preview"
          tabIndex={0}
          className={styles.preview}
          onClickCapture={ignore}
          onPointerDownCapture={ignore}
        >
          {isWhole(previewed) && <ChartBody chart={previewed} shared={shared} />}
        </section>
        {!!saving.error && <Outcome of={saving} />}
        <Group justify="end" gap={8}>
          <Button variant="default" size="xs" onClick={onClose}>
            Cancel
          </Button>
          <Button size="xs" disabled={!isWhole(chart)} loading={saving.isPending} onClick={() => onSave(chart)}>
            Save the chart
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
