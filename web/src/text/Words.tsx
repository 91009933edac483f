import type { Schemas } from "@/api/client";
import styles from "./Words.module.css";

/** Of a long stretch that stayed the same, this much is shown at each end. */
const CONTEXT = 300;

/** An edit, word by word. To show one side of it, leave `without` the other's words. */
export function Words({ words, without }: { words: Schemas["Words"][]; without?: Schemas["Edit"] }) {
  return (
    <div className={styles.words}>
      {words.map(({ edit, text }, index) => {
        if (edit === without) return null;
        if (edit === "added") return <ins key={index}>{text}</ins>;
        if (edit === "removed") return <del key={index}>{text}</del>;
        return text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)}\n⋯\n${text.slice(-CONTEXT)}` : text;
      })}
    </div>
  );
}
