import { ChevronRight } from "lucide-react";
import type { Schemas } from "@/api/client";
import { compact, duration, plural } from "@/lib/format";
import { ScoreTag } from "@/ui/ScoreTag";
import { Tag } from "@/ui/Tag";
import { CallCost } from "./CallCost";
import { colorOf, KindIcon } from "./KindIcon";
import styles from "./Tree.module.css";
import { useCommentCount } from "./useComments";

interface Props {
  trace: Schemas["TraceView"];
  span: Schemas["SpanView"];
  isSelected: boolean;
  /** Undefined for a span with no children. */
  isOpen: boolean | undefined;
  onSelect: () => void;
  onToggle: () => void;
}

/** Deeper spans are indented no further, so that their names stay in view. */
const DEEPEST = 8;

export function TreeRow({ trace, span, isSelected, isOpen, onSelect, onToggle }: Props) {
  const share = (ms: number) => `${(100 * ms) / (trace.duration_ms || 1)}%`;
  const offset = Date.parse(span.start_time) - Date.parse(trace.start_time);
  // A tool may be retried too, and only its own count tells.
  const attempt = span.attempt ?? (span.retry_count ?? 0) + 1;
  const comments = useCommentCount(trace, span);
  const score = span.scores.find(
    ({ status, source, value }) => status === "current" && source !== "signal" && value != null,
  );

  return (
    <div
      id={`span-${span.span_id}`}
      role="treeitem"
      aria-level={span.depth + 1}
      aria-selected={isSelected}
      aria-expanded={isOpen}
      className={styles.row}
      style={{ "--depth": Math.min(span.depth, DEEPEST) }}
      onClick={onSelect}
    >
      <span className={styles.toggle} onClick={isOpen === undefined ? undefined : onToggle}>
        {isOpen !== undefined && <ChevronRight />}
      </span>
      <KindIcon span={span} />
      <div className={styles.label}>
        <div>
          <span className="clip">{span.name}</span>
          {span.error && <Tag tone="bad">error</Tag>}
          {attempt > 1 && <Tag tone="warn">attempt {attempt}</Tag>}
          {comments > 0 && <Tag>{plural(comments, "comment")}</Tag>}
        </div>
        <small>
          <span>{duration(span.duration_ms)}</span>
          {span.input_tokens != null && <span>{compact(span.input_tokens + (span.output_tokens ?? 0))} tok</span>}
          <CallCost span={span} />
          {score && <ScoreTag name={score.name} value={score.value} />}
        </small>
      </div>
      <div className={styles.track}>
        <i style={{ left: share(offset), width: share(span.duration_ms), background: colorOf(span) }} />
        {span.ttft_ms != null && (
          <b
            title={`${duration(span.ttft_ms)} to the first token`}
            style={{ left: share(offset), width: share(span.ttft_ms) }}
          />
        )}
      </div>
    </div>
  );
}
