import type { Schemas } from "@/api/client";
import { Tag } from "@/ui/Tag";
import styles from "./text.module.css";

/** Any more before the match could push it out of a narrow row. */
const BEFORE = 24;

/** A search's match in one line, with the words around it. */
export function Found({ found: { span_id, is_said, before, text, after } }: { found: Schemas["Found"] }) {
  const lead =
    before.length > BEFORE
      ? `…${[...before]
          .slice(-BEFORE)
          .join("")
          .replace(/^\S*\s/, "")}`
      : before;
  return (
    <span className={styles.found}>
      {is_said ? (
        <Tag tone="accent" title="In this trace’s question, an answer, a tool’s result or an error">
          said
        </Tag>
      ) : (
        <Tag title={span_id ? "Only in history, instructions or a document" : "Only in the reason of a score"}>
          context
        </Tag>
      )}{" "}
      {lead}
      <mark>{text}</mark>
      {after}
    </span>
  );
}
