import { Switch, TextInput } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from "react";
import type { Schemas } from "@/api/client";
import { duration, plural } from "@/lib/format";
import { useView } from "@/lib/view";
import { stepsOf } from "./spans";
import styles from "./Tree.module.css";
import { TreeRow } from "./TreeRow";

type Span = Schemas["SpanView"];

interface Props {
  trace: Schemas["TraceView"];
  selected: Span | undefined;
  onSelect: (span: Span) => void;
}

/** The spans as a tree and a waterfall at once. Only the rows in view exist. */
export function Tree({ trace, selected, onSelect }: Props) {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [wanted, setWanted] = useState("");
  const [view, change] = useView();
  const stepCount = useMemo(() => trace.spans.filter((span) => span.is_step).length, [trace]);
  const hasOtherSpans = stepCount < trace.spans.length;
  const showsSteps = hasOtherSpans && (view.spans ? view.spans === "steps" : trace.opens_on_steps);
  const keptId = selected?.is_step ? undefined : selected?.span_id;
  const spans = useMemo(() => (showsSteps ? stepsOf(trace.spans, keptId) : trace.spans), [trace, showsSteps, keptId]);
  const parents = useMemo(() => new Set(spans.map((span) => span.parent_span_id)), [spans]);
  const rows = useMemo(
    () => (wanted ? matching(trace.spans, wanted) : unfolded(spans, folded)),
    [trace, spans, folded, wanted],
  );
  const index = rows.findIndex((span) => span.span_id === selected?.span_id);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 44,
    overscan: 8,
  });
  const items = list.getVirtualItems();
  useEffect(() => {
    if (index >= 0) list.scrollToIndex(index);
  }, [index, list]);

  const toggle = ({ span_id: id }: Span) =>
    setFolded(folded.has(id) ? new Set([...folded].filter((other) => other !== id)) : new Set([...folded, id]));

  function onKeyDown(event: KeyboardEvent) {
    const span = rows[index];
    const isFolded = span && folded.has(span.span_id);
    const isOpen = span && parents.has(span.span_id) && !isFolded;
    const select = (to: Span | undefined) => to && onSelect(to);
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => select(rows[index + 1]),
      ArrowUp: () => select(rows[index - 1]),
      Home: () => select(rows[0]),
      End: () => select(rows.at(-1)),
      ArrowRight: () => isFolded && toggle(span),
      ArrowLeft: () => (isOpen ? toggle(span) : select(rows.find((row) => row.span_id === span?.parent_span_id))),
    };
    if (event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <>
      <div className={styles.head}>
        <span>{showsSteps && !wanted ? plural(stepCount, "step") : plural(trace.span_count, "span")}</span>
        {hasOtherSpans && (
          <Switch
            size="xs"
            flex="none"
            label="All spans"
            checked={!showsSteps}
            onChange={({ target }) => change({ spans: target.checked ? "all" : "steps" }, { replace: true })}
          />
        )}
        {trace.span_count > 12 && (
          <TextInput
            size="xs"
            flex={1}
            aria-label="Find a span"
            placeholder={hasOtherSpans ? "Find" : "A name, a kind or “error”"}
            value={wanted}
            onChange={({ target }) => setWanted(target.value)}
          />
        )}
        <span className={styles.scale}>
          <span>0</span>
          {duration(trace.duration_ms)}
        </span>
      </div>
      <div
        ref={scroller}
        className={styles.tree}
        role="tree"
        aria-label="Spans"
        aria-activedescendant={items.some((item) => item.index === index) ? `span-${selected?.span_id}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: list.getTotalSize(), paddingTop: items[0]?.start }}>
          {items.map((item) => {
            const span = rows[item.index]!;
            return (
              <TreeRow
                key={span.span_id}
                trace={trace}
                span={span}
                isSelected={item.index === index}
                isOpen={parents.has(span.span_id) && !wanted ? !folded.has(span.span_id) : undefined}
                onSelect={() => onSelect(span)}
                onToggle={() => toggle(span)}
              />
            );
          })}
        </div>
      </div>
    </>
  );
}

/** Each span comes before its children, so those of a folded one are the deeper ones that follow it. */
function unfolded(spans: Span[], folded: ReadonlySet<string>): Span[] {
  const rows = [];
  let hiddenBelow = Infinity;
  for (const span of spans) {
    if (span.depth > hiddenBelow) continue;
    hiddenBelow = folded.has(span.span_id) ? span.depth : Infinity;
    rows.push(span);
  }
  return rows;
}

const matching = (spans: Span[], wanted: string) =>
  spans.filter(({ name, kind, model, actor, error }) =>
    [name, kind, model, actor, error ? "error" : ""].join(" ").toLowerCase().includes(wanted.toLowerCase()),
  );
