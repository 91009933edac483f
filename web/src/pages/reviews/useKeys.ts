import { useEffect, useLayoutEffect, useRef } from "react";

/** By each key's name, with letters in lower case. One that gives `false` leaves the key to the browser. */
export type Keys = Partial<Record<string, () => unknown>>;

const isWithin = ({ target }: KeyboardEvent, selector: string) =>
  target instanceof Element && !!target.closest(selector);

function nameOf(event: KeyboardEvent): string | undefined {
  if (event.altKey || event.isComposing || document.querySelector("[aria-modal]")) return undefined;
  if (event.ctrlKey || event.metaKey) return event.key === "Enter" ? "Enter" : undefined;
  if (isWithin(event, "input, textarea, select")) return undefined;
  if (event.key === "Enter" && isWithin(event, "a, button")) return undefined;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

/** Keys for the whole page. None fires under a dialog, and only Ctrl-Enter while the reader is typing. */
export function useKeys(keys: Keys) {
  const latest = useRef(keys);
  useLayoutEffect(() => {
    latest.current = keys;
  });
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const act = latest.current[nameOf(event) ?? ""];
      // A held key must not run on into the next score, or the next item.
      if (act && (event.repeat || act() !== false)) event.preventDefault();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
