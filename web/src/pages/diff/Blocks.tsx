import { UnfoldVertical } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { SOURCES } from "@/charts/colors";
import { plural } from "@/lib/format";
import { chunkName } from "@/pages/trace/ContextWindow";
import { Plain } from "@/text/Plain";
import { Words } from "@/text/Words";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";
import type { Row } from "./align";
import styles from "./Blocks.module.css";
import { useCandidatePrompt } from "./useCandidatePrompt";

export function Blocks({ diff, rows }: { diff: Schemas["TraceDiff"]; rows: Row[] }) {
  return (
    <Paged items={rows} size={100}>
      {(row, index) =>
        "same" in row ? (
          <Unchanged key={index} diff={diff} indexes={row.same} />
        ) : (
          <div key={index} className={styles.pair}>
            <Changed change={row.left} side="before" />
            <Changed change={row.right} side="after" />
          </div>
        )
      }
    </Paged>
  );
}

function Unchanged({ diff, indexes }: { diff: Schemas["TraceDiff"]; indexes: number[] }) {
  const [isOpen, setOpen] = useState(false);
  const prompt = useCandidatePrompt(diff, isOpen);
  return (
    <>
      <button type="button" className={styles.fold} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <UnfoldVertical /> {plural(indexes.length, "unchanged block")}
      </button>
      {isOpen && (
        <Loaded query={prompt}>
          {(blocks) => (
            <Paged items={indexes}>
              {(index) => (
                <div key={index} className={styles.pair}>
                  <Cell item={blocks[index] ?? {}} />
                  <Cell item={blocks[index] ?? {}} />
                </div>
              )}
            </Paged>
          )}
        </Loaded>
      )}
    </>
  );
}

function Changed({ change, side }: { change: Schemas["Change"] | undefined; side: "before" | "after" }) {
  const item = change?.[side];
  if (!change || !item) return <div className={styles.gap} />;
  const { action, before, after, similar, words = [] } = change;
  const notes = [
    action,
    action === "moved" && `from ${before?.position} to ${after?.position}`,
    similar && similar.relation !== "different" && `(${similar.relation}: ${similar.name})`,
  ];
  return (
    <Cell item={item} action={action} note={notes.filter(Boolean).join(" ")}>
      {words.length > 0 && <Words words={words} without={side === "before" ? "added" : "removed"} />}
    </Cell>
  );
}

interface CellProps {
  item: Schemas["Item"] & { kind?: Schemas["BlockKind"] };
  action?: Schemas["Action"];
  note?: string;
  children?: ReactNode;
}

function Cell({ item, action, note, children }: CellProps) {
  const source = SOURCES[item.source ?? "unknown"];
  const kind = item.block_kind ?? item.kind;
  const isMedia = kind === "image" || kind === "audio" || kind === "file";
  return (
    <div className={styles.cell} data-action={action}>
      <small>
        <i style={{ background: source.color }} />
        {source.label} {item.doc_id ? chunkName(item) : isMedia && kind} <b>{note}</b>
      </small>
      {children ||
        (item.text && !isMedia ? (
          <Plain text={item.text} />
        ) : (
          <span className="mono muted">{item.hash && `hash ${item.hash}`}</span>
        ))}
    </div>
  );
}
