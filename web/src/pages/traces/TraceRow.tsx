import { memo } from "react";
import type { Schemas } from "@/api/client";
import { clockSeconds, compact, day, duration } from "@/lib/format";
import { ErrorTag } from "@/pages/trace/ErrorTag";
import { TraceLink } from "@/pages/trace/TraceDrawer";
import { Found } from "@/text/Found";
import { whyMissing } from "@/text/Missing";
import { Cost } from "@/ui/Cost";
import { ScoreTags } from "@/ui/ScoreTag";
import { Tag } from "@/ui/Tag";
import styles from "./TraceList.module.css";

interface Props {
  trace: Schemas["TraceSummary"];
  mainScore?: string;
}

export const TraceRow = memo(function TraceRow({ trace, mainScore }: Props) {
  return (
    <>
      <div role="cell" title={trace.start_time}>
        <div>{clockSeconds(trace.start_time)}</div>
        <small>{day(trace.start_time)}</small>
      </div>
      <div role="cell">
        <div className={styles.question}>
          {trace.error && <ErrorTag id={trace.trace_id} />}
          {!trace.complete && <Tag tone="warn">incomplete</Tag>}
          <TraceLink id={trace.trace_id}>{trace.question || trace.name || trace.trace_id}</TraceLink>
        </div>
        <div className="clip muted">{trace.answer || <i>{whyMissing(trace.text) ?? "No answer"}</i>}</div>
      </div>
      <div role="cell" className={styles.scores}>
        <ScoreTags scores={trace.scores} main={mainScore} most={2} />
      </div>
      <div role="cell">
        <div className="clip">{trace.release ?? trace.models[0]}</div>
        <small className="clip">{trace.feature ?? (trace.release && trace.models[0])}</small>
      </div>
      <div role="cell">
        <div>{duration(trace.duration_ms)}</div>
        {trace.ttft_ms != null && <small title="Time to first token">{duration(trace.ttft_ms)} TTFT</small>}
      </div>
      <div role="cell">
        {trace.input_tokens != null && <div>{compact(trace.input_tokens)} in</div>}
        {trace.output_tokens != null && <small>{compact(trace.output_tokens)} out</small>}
      </div>
      <div role="cell">
        <Cost of={trace} />
      </div>
      {trace.found && (
        <div role="cell" className={styles.match}>
          <Found found={trace.found} />
        </div>
      )}
    </>
  );
});
