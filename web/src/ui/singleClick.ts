import type { KeyboardEvent, MouseEvent } from "react";

/** Props that make a double click, or a held Enter, one press. A quick server answers before the second click comes. */
export const singleClick = {
  onClickCapture(event: MouseEvent) {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent) {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  },
};
