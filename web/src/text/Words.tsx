import type { Schemas } from "@/api/client";
import { Paged } from "@/ui/Paged";
import { endsOf, LONG } from "./Plain";
import styles from "./Words.module.css";

/** A stretch that stayed the same is folded when it is longer than this. */
const SAME = 1000;

/** An edit, word by word. To show one side of it, leave `without` the other's words. */
export function Words({ words, without }: { words: Schemas["Words"][]; without?: Schemas["Edit"] }) {
  return (
    <div className={styles.words}>
      <Paged items={words} size={1000}>
        {({ edit, text }, index) => {
          if (edit === without) return null;
          if (edit !== "added" && edit !== "removed") return text.length > SAME ? endsOf(text) : text;
          const Mark = edit === "added" ? "ins" : "del";
          return <Mark key={index}>{text.length > LONG ? endsOf(text) : text}</Mark>;
        }}
      </Paged>
    </div>
  );
}
