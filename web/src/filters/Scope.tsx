import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useView } from "@/lib/view";
import { FilterInput } from "./FilterInput";
import { TimeRange } from "./TimeRange";

/** The filters and the stretch of time that everything on a page obeys. */
export function Scope({ children }: { children?: ReactNode }) {
  const [{ where = [] }, change] = useView();
  return (
    <Group gap={8} align="start">
      <FilterInput name="Filter" filters={where} onChange={(where) => change({ where })} />
      {children}
      <TimeRange />
    </Group>
  );
}
