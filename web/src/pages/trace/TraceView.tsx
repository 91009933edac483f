import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { useView } from "@/lib/view";
import { Highlighted } from "@/text/Highlighted";
import { Loaded } from "@/ui/Loaded";
import { Comments } from "./Comments";
import { Dimensions } from "./Dimensions";
import { Header } from "./Header";
import { Scores } from "./Scores";
import { ERROR_SPAN, errorOrigin, openingSpan } from "./spans";
import { SpanView } from "./SpanView";
import styles from "./TraceView.module.css";
import { Tree } from "./Tree";
import { useFound, useWatchedTrace } from "./useTrace";

export function TraceView({ id }: { id: string }) {
  return (
    <div className={styles.frame}>
      <Loaded query={useWatchedTrace(id)}>{(trace) => <Panes trace={trace} />}</Loaded>
    </div>
  );
}

function Panes({ trace }: { trace: Schemas["TraceView"] }) {
  const [view, change] = useView();
  // Spans that come later must not take the reader away from this one.
  const [openingId] = useState(() => openingSpan(trace)?.span_id);
  const origin = useMemo(() => errorOrigin(trace.spans), [trace]);
  const find = (id: string | null | undefined) => trace.spans.find(({ span_id }) => span_id === id);
  const seeksError = view.span === ERROR_SPAN;
  const [found, search] = useFound(trace, view.search);
  const opening = search.isLoading ? undefined : (find(found?.span_id) ?? find(openingId) ?? trace.spans[0]);
  const span = (seeksError ? origin : find(view.span)) ?? opening;
  // Each click on the error's tag draws the span anew, which brings its message back into view.
  const [errorClicks, setErrorClicks] = useState(0);

  return (
    <div className={styles.panes}>
      <div className={styles.header}>
        <Header trace={trace} onSeekError={() => setErrorClicks(errorClicks + 1)} />
      </div>
      <div className={styles.tree}>
        <Tree trace={trace} selected={span} onSelect={({ span_id }) => change({ span: span_id }, { replace: true })} />
      </div>
      <div className={styles.span}>
        {!span && search.isLoading && <Loaded query={search}>{() => null}</Loaded>}
        {span && (
          <Highlighted key={`${span.span_id} ${errorClicks}`} found={found?.span_id && !seeksError ? found : undefined}>
            <SpanView trace={trace} span={span} seeksError={seeksError} />
          </Highlighted>
        )}
      </div>
      <div className={styles.about}>
        <Highlighted found={found?.span_id ? undefined : found}>
          <Scores trace={trace} />
        </Highlighted>
        <Comments trace={trace} />
        <Dimensions trace={trace} />
      </div>
    </div>
  );
}
