import { Group, Select } from "@mantine/core";
import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import { moment } from "@/lib/format";
import { useView } from "@/lib/view";
import { FilterInput } from "./FilterInput";

const RANGES = [
  { value: "15m", label: "Last 15 minutes" },
  { value: "1h", label: "Last hour" },
  { value: "6h", label: "Last 6 hours" },
  { value: "24h", label: "Last 24 hours" },
  { value: "7d", label: "Last 7 days" },
  { value: "30d", label: "Last 30 days" },
  { value: "all", label: "All time" },
];

/** The filters and the stretch of time that everything on a page obeys. */
export function Scope({ children }: { children?: ReactNode }) {
  const [{ where = [], since = "all", until }, change] = useView();
  const isPreset = !until && RANGES.some(({ value }) => value === since);
  const custom = { value: "custom", label: `${since === "all" ? "Start" : edge(since)} – ${edge(until ?? "now")}` };

  return (
    <Group gap={8} align="start">
      <FilterInput name="Filter" filters={where} onChange={(where) => change({ where })} />
      {children}
      <Select
        aria-label="Time"
        w={isPreset ? 165 : 270}
        leftSection={<Clock />}
        data={isPreset ? RANGES : [custom, ...RANGES]}
        value={isPreset ? since : "custom"}
        onChange={(range) => change({ since: range && range !== "all" ? range : undefined, until: undefined })}
      />
    </Group>
  );
}

const edge = (time: string) => (/^\d{4}-/.test(time) && !isNaN(Date.parse(time)) ? moment(time) : time);
