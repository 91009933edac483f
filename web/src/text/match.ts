// The server gives a search's match as it was written. On the page it may have lost its markup, or gained indents.

import { createContext, use } from "react";

/** What parts two words: a link's address, the number of a list's item, or anything that is no letter or digit. */
const GAP = /((?:\]\([^\s)]*\)|\n *\d+[.)]|[^\p{L}\p{N}\p{M}])+)/u;
/** A gap that is drawn as nothing. */
const MARKUP = /^(?:\]\([^\s)]*\)|[*_~`[\\])+$/;

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/-]/g, "\\$&");

/** The same words, and between each two only whitespace and characters that were written there. */
function sourceOf(written: string) {
  const parts = written.split(GAP);
  if (parts.every((part, index) => index % 2 === 1 || !part)) return escaped(written);
  const sources = parts.map((part, index) => {
    if (index % 2 === 0) return escaped(part);
    const isEdge = !parts[index - 1] || !parts[index + 1];
    if (isEdge) return `(?:${escaped(part)})?`;
    return `[\\s${escaped(part)}]${MARKUP.test(part) ? "*" : "+"}`;
  });
  return sources.join("");
}

/** Finds a match in raw text, in drawn Markdown and in indented JSON. */
export function patternOf(written: string): RegExp {
  const decoded = written.replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  return new RegExp([...new Set([written, decoded])].map(sourceOf).join("|"), "g");
}

/** The pattern of the match that the reader came for. What would be folded away shows if it holds this. */
export const MatchContext = createContext<RegExp | undefined>(undefined);

/** Gives a function that tells where in a text the match begins, or -1. */
export function useMatchIndex() {
  const pattern = use(MatchContext);
  return (text: string | null | undefined) => (pattern && text ? text.search(pattern) : -1);
}

/** Gives a function that tells how many of a list to show at first, so that the match is among them. */
export function useSizeToMatch() {
  const matchIn = useMatchIndex();
  return (items: { text?: string | null }[]) => Math.max(40, items.findIndex(({ text }) => matchIn(text) >= 0) + 1);
}
