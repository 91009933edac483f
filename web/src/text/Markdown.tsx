import { CatchBoundary } from "@tanstack/react-router";
import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";
import { faithful } from "./faithful";
import { LONG, Plain } from "./Plain";
import styles from "./text.module.css";

// Markup in the text comes out as text. An image would tell its host who reads the trace, so it is only named.
const components: Components = {
  img: ({ alt, src }) => <span className="muted">{`[image: ${[alt, src].filter(Boolean).join(", ")}]`}</span>,
  a: ({ href, children }) => (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = <Plain text={text} />;
  if (text.length > LONG) return plain;
  return (
    // Text that nests thousands deep overflows the parser's stack.
    <CatchBoundary getResetKey={() => text} errorComponent={() => plain}>
      <div className={styles.markdown}>
        <ReactMarkdown remarkPlugins={[[gfm, { singleTilde: false }], faithful]} components={components}>
          {text}
        </ReactMarkdown>
      </div>
    </CatchBoundary>
  );
});
