import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Copy } from "./Copy";
import styles from "./Fold.module.css";

interface Props {
  title: ReactNode;
  /** The colour of the dot before the title. */
  color?: string;
  aside?: ReactNode;
  /** What the copy button copies. Its start is shown while the card is folded. */
  text?: string | null;
  startsOpen?: boolean;
  children: ReactNode;
}

/** A folding card. What is folded away is not rendered, so it may be large. */
export function Fold({ title, color, aside, text, startsOpen = true, children }: Props) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div className={styles.card}>
      <div className={styles.head}>
        <button type="button" className={styles.toggle} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <ChevronRight />
          {color && <i style={{ background: color }} />}
          <b className="clip">{title}</b>
          {!isOpen && <span className="clip muted">{text?.slice(0, 160)}</span>}
        </button>
        {aside}
        {text && <Copy text={text} />}
      </div>
      {isOpen && <div className={styles.body}>{children}</div>}
    </div>
  );
}
