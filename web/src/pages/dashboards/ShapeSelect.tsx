import { Select } from "@mantine/core";
import type { Schemas } from "@/api/client";

type Shape = Schemas["ChartShape"];

const SHAPES: Record<Shape, string> = { line: "Line", bar: "Bars", number: "Number", table: "Table" };

export function ShapeSelect({ value = "line", onChange }: { value?: Shape; onChange: (shape: Shape) => void }) {
  const choices = Object.entries(SHAPES).map(([value, label]) => ({ value, label }));
  return <Select label="Shape" data={choices} value={value} onChange={(shape) => onChange(shape as Shape)} />;
}
