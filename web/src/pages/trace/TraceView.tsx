import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { useView } from "@/lib/view";
import { Loaded } from "@/ui/Loaded";
import { Dimensions } from "./Dimensions";
import { Header } from "./Header";
import { Scores } from "./Scores";
import { openingSpan } from "./spans";
import { SpanView } from "./SpanView";
import styles from "./TraceView.module.css";
import { Tree } from "./Tree";
import { useTrace } from "./useTrace";

export function TraceView({ id }: { id: string }) {
  return (
    <div className={styles.frame}>
      <Loaded query={useTrace(id)}>{(trace) => <Panes trace={trace} />}</Loaded>
    </div>
  );
}

function Panes({ trace }: { trace: Schemas["TraceView"] }) {
  const [view, change] = useView();
  const opening = useMemo(() => openingSpan(trace), [trace]);
  const span = trace.spans.find(({ span_id }) => span_id === view.span) ?? opening;

  return (
    <div className={styles.panes}>
      <div className={styles.header}>
        <Header trace={trace} />
      </div>
      <div className={styles.tree}>
        <Tree trace={trace} selected={span} onSelect={({ span_id }) => change({ span: span_id }, { replace: true })} />
      </div>
      <div className={styles.span}>{span && <SpanView key={span.span_id} trace={trace} span={span} />}</div>
      <div className={styles.about}>
        <Scores trace={trace} />
        <Dimensions trace={trace} />
      </div>
    </div>
  );
}
