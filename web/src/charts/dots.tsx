import type { DotItemDotProps } from "recharts";

/** A line breaks at a step with no figure, so a figure between two such steps needs a dot to be seen. */
export function dotOf(figures: (object | null)[]) {
  return function Dot({ index, cx, cy, stroke }: DotItemDotProps) {
    const isAlone = !figures[index - 1] && !figures[index + 1];
    return isAlone && cy != null && <circle cx={cx} cy={cy} r={2.5} fill={stroke} />;
  };
}
