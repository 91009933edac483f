import { Link } from "@tanstack/react-router";
import type { View } from "@/lib/view";
import { Tag } from "@/ui/Tag";
import styles from "./ErrorTag.module.css";
import { ERROR_SPAN } from "./spans";

/** Leads to the span where a trace's error began. With `id`, it first opens that trace in the page's drawer. */
export function ErrorTag({ id, onClick }: { id?: string; onClick?: () => void }) {
  return (
    <Link
      to="."
      search={(view: View) => ({ ...view, trace: id ?? view.trace, span: ERROR_SPAN })}
      replace={!id}
      resetScroll={false}
      className={styles.link}
      title="Open the span where the error began"
      onClick={onClick}
    >
      <Tag tone="bad">error</Tag>
    </Link>
  );
}
