import { useEffect, useMemo, useRef, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { MatchContext, patternOf } from "./match";
import styles from "./text.module.css";

/** The name in the style sheet's `::highlight()`. */
const NAME = "match";
const BLOCKS = "div, p, li, td, th, pre, h1, h2, h3, h4, h5, h6";

/** Highlights a search's match wherever its children show it, and scrolls to it once. It changes no element. */
export function Highlighted({ found, children }: { found?: Schemas["Found"] | null; children: ReactNode }) {
  const ref = useRef<HTMLDivElement>(null);
  const written = found?.text;
  const isSaid = found?.is_said;
  const pattern = useMemo(() => (written ? patternOf(written) : undefined), [written]);

  useEffect(() => {
    const root = ref.current;
    if (!root || !pattern) return;
    let hasScrolled = false;
    const highlight = () => {
      const inText = rangesIn(root, pattern);
      const ranges = inText.length > 0 ? inText : linksIn(root, pattern);
      CSS.highlights.set(NAME, new Highlight(...ranges));
      // What was said comes after the history that may repeat it.
      const target = ranges.at(isSaid ? -1 : 0);
      if (!target || hasScrolled) return;
      hasScrolled = true;
      scrollTo(target);
    };
    highlight();
    const observer = new MutationObserver(highlight);
    observer.observe(root, { childList: true, characterData: true, subtree: true });
    return () => {
      observer.disconnect();
      CSS.highlights.delete(NAME);
    };
  }, [pattern, isSaid]);

  return (
    <div ref={ref} className={styles.highlighted}>
      <MatchContext value={pattern}>{children}</MatchContext>
    </div>
  );
}

function rangesIn(root: Element, pattern: RegExp): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  let lastBlock;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    if (node.parentElement?.closest("button")) continue;
    const block = node.parentElement?.closest(BLOCKS);
    if (block !== lastBlock) text += "\n";
    lastBlock = block;
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }

  return [...text.matchAll(pattern)].flatMap(({ 0: { length }, index }) => {
    const first = nodes.findLast(({ start }) => start <= index);
    const last = nodes.findLast(({ start }) => start < index + length);
    if (!first || !last) return [];
    const offsetIn = ({ node, start }: typeof first, at: number) => Math.min(at - start, node.nodeValue?.length ?? 0);
    const range = new Range();
    range.setStart(first.node, offsetIn(first, index));
    range.setEnd(last.node, offsetIn(last, index + length));
    return range;
  });
}

/** A link's address is not drawn, so its words stand for it. */
function linksIn(root: Element, pattern: RegExp): Range[] {
  const links = [...root.querySelectorAll("a[target]")].filter((link) => link.getAttribute("href")?.match(pattern));
  return links.map((link) => {
    const range = new Range();
    range.selectNodeContents(link);
    return range;
  });
}

/** `scrollIntoView` takes only an element, which may be many screens high. */
function scrollTo(range: Range) {
  for (let pane = range.startContainer.parentElement; pane; pane = pane.parentElement) {
    const isPage = pane === document.scrollingElement;
    if (!isPage && !/auto|scroll/.test(getComputedStyle(pane).overflowY)) continue;
    const paneTop = isPage ? 0 : pane.getBoundingClientRect().top;
    const { top, bottom } = range.getBoundingClientRect();
    const isInView = top >= paneTop && bottom <= paneTop + pane.clientHeight;
    if (!isInView) pane.scrollTop += top - paneTop - pane.clientHeight / 3;
  }
}
