import { Button } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useMemo, useRef, useState, type KeyboardEvent } from "react";
import { count } from "@/lib/format";
import { useMatchIndex } from "./match";
import styles from "./text.module.css";

/** More than this is laid out only on request, and then only the part in view. */
export const LONG = 12_000;
const PIECE = 2000;
const END = 400;

/** Text exactly as it was written, of any length. */
export function Plain({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  const matchIn = useMatchIndex();
  if (text.length <= LONG) return <div className={styles.plain}>{text}</div>;
  return (
    <div>
      {isWhole ? <Window text={text} /> : <div className={styles.plain}>{endsOf(text, matchIn(text))}</div>}
      <Button variant="light" size="compact-xs" mt={6} onClick={() => setWhole(!isWhole)}>
        {isWhole ? "Show less" : `Show all ${count(text.length)} characters`}
      </Button>
    </div>
  );
}

/** Both ends of a long text, since the end of a prompt is often its question, and the stretch around `index`. */
export function endsOf(text: string, index = -1) {
  const stretches = [
    { from: 0, to: END },
    ...(index < 0 ? [] : [{ from: index - END, to: index + 2 * END }]),
    { from: text.length - END, to: text.length },
  ];
  let shown = "";
  let reached = 0;
  for (const { from, to } of stretches) {
    if (from > reached) shown += `\n⋯ ${count(from - reached)} more characters ⋯\n`;
    shown += text.slice(Math.max(from, reached), to);
    reached = Math.max(reached, to);
  }
  return shown.toWellFormed();
}

function Window({ text }: { text: string }) {
  const scroller = useRef<HTMLDivElement>(null);
  const pieces = useMemo(() => piecesOf(text), [text]);
  const list = useVirtualizer({
    count: pieces.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 450,
  });
  const items = list.getVirtualItems();

  // The browser would stop short of the end, whose place is known only once it has been laid out.
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "End" && event.key !== "Home") return;
    event.preventDefault();
    list.scrollToIndex(event.key === "End" ? pieces.length - 1 : 0);
  }

  return (
    <div
      ref={scroller}
      className={styles.window}
      role="group"
      aria-label="The whole text"
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: list.getTotalSize(), padding: "0 8px", paddingTop: items[0]?.start }}>
        {items.map(({ index }) => (
          <div key={index} ref={list.measureElement} data-index={index} className={styles.plain}>
            {pieces[index]}
          </div>
        ))}
      </div>
    </div>
  );
}

/** Cuts after a line where it can, else after a word, and never within a character. */
function piecesOf(text: string): string[] {
  const pieces = [];
  for (let start = 0; start < text.length;) {
    const most = text.slice(start, start + PIECE);
    const isLast = start + PIECE >= text.length;
    const cut = most.lastIndexOf("\n") + 1 || most.lastIndexOf(" ") + 1 || most.replace(/[\uD800-\uDBFF]$/, "").length;
    pieces.push(isLast ? most : most.slice(0, cut));
    start += isLast ? PIECE : cut;
  }
  return pieces;
}
