import { UnfoldVertical } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { SOURCES } from "@/charts/colors";
import { plural } from "@/lib/format";
import { chunkName } from "@/pages/trace/ContextWindow";
import { Plain } from "@/text/Plain";
import { Words } from "@/text/Words";
import { Paged } from "@/ui/Paged";
import type { Row } from "./align";
import styles from "./Blocks.module.css";

export function Blocks({ rows }: { rows: Row[] }) {
  return (
    <Paged items={rows} size={100}>
      {(row, index) =>
        "same" in row ? (
          <Unchanged key={index} blocks={row.same} />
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

function Unchanged({ blocks }: { blocks: (Schemas["BlockView"] | undefined)[] }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={styles.fold} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <UnfoldVertical /> {plural(blocks.length, "unchanged block")}
      </button>
      {isOpen && (
        <Paged items={blocks}>
          {(block, index) => (
            <div key={index} className={styles.pair}>
              <Cell item={block ?? {}} />
              <Cell item={block ?? {}} />
            </div>
          )}
        </Paged>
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
