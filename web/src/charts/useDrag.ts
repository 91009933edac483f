import { useState, type PointerEvent } from "react";

/** The first and the last of the steps that were dragged over. A click is a drag over one. */
type OnEnd = (first: number, last: number) => void;

/** A drag across a plot of `count` equal steps, which begins `left` pixels into its element and is `width` wide. */
export function useDrag({ left, width, count }: { left: number; width: number; count: number }, onEnd: OnEnd) {
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const offsetOf = (event: PointerEvent) => event.clientX - event.currentTarget.getBoundingClientRect().left - left;
  const stepOf = (event: PointerEvent) =>
    Math.max(0, Math.min(count - 1, Math.floor((offsetOf(event) / width) * count)));

  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0 || offsetOf(event) < 0) return;
      // With the pointer captured, the drag goes on past the chart's edges.
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag({ from: stepOf(event), to: stepOf(event) });
    },
    onPointerMove(event: PointerEvent) {
      if (drag) setDrag({ from: drag.from, to: stepOf(event) });
    },
    onPointerUp(event: PointerEvent) {
      setDrag(undefined);
      if (drag) onEnd(Math.min(drag.from, stepOf(event)), Math.max(drag.from, stepOf(event)));
    },
    onPointerCancel: () => setDrag(undefined),
  };
  return [drag, handlers] as const;
}
