// A model's text is only partly Markdown. This plugin keeps the markup that was clearly meant as such, and shows all
// the rest as it was written, so that rendering drops or changes nothing that has a meaning.

import type { Delete, Emphasis, List, Nodes, Parents, Root, RootContent, Strong, Table } from "mdast";
import type {} from "remark-parse";
import type { Processor } from "unified";

/** Syntax that hides or rewrites what was typed: `C:\.config`, `&lt;`, `[1]: source`, `<tag>`, `[^1]`. */
const DISABLED = [
  "characterEscape",
  "characterReference",
  "definition",
  "gfmFootnoteCall",
  "gfmFootnoteDefinition",
  "gfmPotentialFootnoteCall",
  "hardBreakEscape",
  "htmlFlow",
  "htmlText",
  "setextUnderline",
];

/** Scripts in which a word may touch its neighbours. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}，：；！？（）`;
const BEFORE_WORD = new RegExp(String.raw`(^|[\s([{"'“‘«„¿¡—–\-:|>*_~${UNSPACED}])$`, "u");
const AFTER_WORD = new RegExp(String.raw`^($|[\s)\]}"'”’»—–\-,;:!?…|<[*_~${UNSPACED}]|\.(?!\w))`, "u");

export function faithful(this: Processor) {
  (this.data().micromarkExtensions ??= []).push({ disable: { null: DISABLED } });
  return (root: Root, file: { toString(): string }) => restore(root, file.toString());
}

const startOf = (node: Nodes | undefined) => node?.position?.start.offset ?? 0;
const endOf = (node: Nodes | undefined) => node?.position?.end.offset ?? 0;
const sourceOf = (node: Nodes, text: string) => text.slice(startOf(node), endOf(node));
const literal = (value: string) => ({ type: "text" as const, value });

function restore(parent: Parents, text: string) {
  const children: RootContent[] = parent.children;
  for (const [index, node] of children.entries()) {
    if (!isMeant(node, text)) {
      children[index] = asWritten(node, text);
      continue;
    }
    if ("children" in node) restore(node, text);
    if (node.type === "list") keepMarkers(node, text, [children[index - 1], children[index + 1]]);
    if (node.type === "table") keepExtraCells(node, text);
    if (node.type === "code" && node.lang) node.data = { hProperties: { dataInfo: infoOf(sourceOf(node, text)) } };
  }
}

/** What follows the opening fence. It is usually a language, but may be the code's first line. */
const infoOf = (source: string) => /^[`~]+\s*(.*)/.exec(source)?.[1];

function isMeant(node: RootContent, text: string) {
  switch (node.type) {
    case "emphasis":
    case "strong":
    case "delete":
      return isEmphasis(node, text);
    case "inlineCode":
      // A backtick may stand for an apostrophe.
      return !/[a-z\d]/i.test(text.charAt(startOf(node) - 1));
    case "link":
    case "image":
      // `handlers[0](event)` is no link.
      return /^https?:/i.test(node.url) && !node.title;
    case "blockquote":
      // Nor are `>5 items`, `>= 3` and `>>> print(x)` quotations.
      return /^>(\s+[^\s\d]|\p{L})/u.test(sourceOf(node, text));
    case "thematicBreak":
      // A longer run is a masked secret or a blank to fill.
      return /^(-+|\*\*\*|\* \* \*)\s*$/.test(sourceOf(node, text));
    case "heading":
      // A `#` that stands alone at the end would be dropped.
      return !/(^|\s)#+\s*$/.test(sourceOf(node, text));
    case "break":
      return false;
    default:
      return true;
  }
}

/** Emphasis is around whole words, unlike the signs in `2*3*4`, `COUNT(*) or SUM(*)`, `__init__` and `*.js,*.ts`. */
function isEmphasis(node: Emphasis | Strong | Delete, text: string) {
  const [start, end] = [startOf(node), endOf(node)];
  // Bold may touch a slash, as in `**$5**/month`. One asterisk there begins a comment or is a wildcard.
  const outside = (from: number, to: number) => text.slice(from, to).replace("/", node.type === "strong" ? " " : "/");
  const before = outside(Math.max(0, start - 1), start);
  const inside = text.slice(startOf(node.children[0]), endOf(node.children.at(-1)));
  if (!BEFORE_WORD.test(before) || !AFTER_WORD.test(outside(end, end + 2))) return false;
  if (/^([)\]},;/\\]|\.\w)|[\\/]$/.test(inside) || (/["']/.test(before) && inside.startsWith(before))) return false;
  return text[start] !== "_" || (/\s/.test(inside) && !inside.includes("_"));
}

function asWritten(node: RootContent, text: string): RootContent {
  if (node.type === "break") return literal("\n");
  const source = literal(sourceOf(node, text));
  const isBlock = ["blockquote", "thematicBreak", "heading"].includes(node.type);
  return isBlock ? { type: "paragraph", children: [source] } : source;
}

const markerOf = (node: Nodes, text: string) => /^\s*(\d+[.)]|[-+*])/.exec(sourceOf(node, text))?.[1] ?? "";

/** The browser draws bullets, and counts from 1. Any other marker is kept as text, as are the signs of a sum or a diff. */
function keepMarkers(list: List, text: string, neighbours: (RootContent | undefined)[]) {
  // Only the items of a spread list have paragraphs, which keep their line breaks.
  list.spread = true;
  const hasSigns = [list, ...neighbours].some((node) => node?.type === "list" && markerOf(node, text) === "+");
  const isDrawn = list.children.every((item, index) =>
    list.ordered ? markerOf(item, text) === `${index + 1}.` : !hasSigns && item.children.length > 0,
  );
  if (isDrawn) return;

  list.data = { hProperties: { dataMarkers: "written" } };
  for (const item of list.children) {
    const marker = literal(`${markerOf(item, text)} `);
    const [first] = item.children;
    if (first?.type === "paragraph") first.children.unshift(marker);
    else item.children.unshift({ type: "paragraph", children: [marker] });
  }
}

/** Cells past the header's count would be dropped, so the last column takes the rest of its row. */
function keepExtraCells({ children: rows }: Table, text: string) {
  const columns = rows[0]?.children.length ?? 0;
  for (const row of rows) {
    const last = row.children[columns - 1];
    if (!last || row.children.length === columns) continue;
    last.children = [literal(text.slice(startOf(last), endOf(row)).replace(/^\s*\|\s*|\s*\|\s*$/g, ""))];
  }
}
