import { ActionIcon } from "@mantine/core";
import { CodeXml } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { SOURCES } from "@/charts/colors";
import { plural, title as titled } from "@/lib/format";
import { sum } from "@/lib/lists";
import { Json } from "@/text/Json";
import { Markdown } from "@/text/Markdown";
import { useSizeToMatch } from "@/text/match";
import { Media } from "@/text/Media";
import { Plain } from "@/text/Plain";
import { Fold } from "@/ui/Fold";
import { Paged } from "@/ui/Paged";
import { chunkName } from "./ContextWindow";
import styles from "./Message.module.css";

type Block = Schemas["BlockView"];

/** These blocks are also in their message's `text`. */
const isProse = ({ kind }: Block) => kind === "text" || kind === "label" || kind === "tool_result";

export const NoText = () => <i className="muted">No text</i>;

export function Message({
  message: { role, text, blocks },
  title,
  startsOpen,
}: {
  message: Schemas["MessageView"];
  title?: string;
  startsOpen?: boolean;
}) {
  const [isRaw, setRaw] = useState(false);
  const sizeFor = useSizeToMatch();
  const tokens = sum(blocks, (block) => block.tokens);
  const prose = blocks.filter(isProse);
  const others = blocks.filter((block) => !isProse(block));
  const source = SOURCES[blocks.at(-1)?.source ?? "unknown"];
  const hasText = prose.some((block) => block.text != null);
  const hasPassages = prose.some((block) => block.source === "retrieved");

  const aside = (
    <>
      {tokens > 0 && plural(tokens, "token")}
      {hasText && (
        <ActionIcon
          size={24}
          variant={isRaw ? "light" : "subtle"}
          aria-label="Exact text"
          title="Exact text"
          aria-pressed={isRaw}
          onClick={() => setRaw(!isRaw)}
        >
          <CodeXml />
        </ActionIcon>
      )}
    </>
  );
  const parts = (list: Block[]) => (
    <Paged items={list} size={sizeFor(list)}>
      {(block, index) => <Part key={index} block={block} />}
    </Paged>
  );

  function body() {
    if (isRaw)
      return (
        <div className="mono">
          <Plain text={text} />
        </div>
      );
    if (hasPassages || !hasText) return parts(prose.filter((block) => block.kind !== "label"));
    // A model writes Markdown. In a prompt the same marks may mean anything, so there they stay.
    return <Json text={text} otherwise={role === "assistant" ? <Markdown text={text} /> : <Plain text={text} />} />;
  }

  return (
    <Fold
      title={title ?? [titled(role), prose[0]?.name].filter(Boolean).join(" · ")}
      color={source.color}
      aside={aside}
      startsOpen={startsOpen}
      text={hasText ? text : others.find((block) => block.kind === "tool_call")?.text}
    >
      {parts(others.filter((block) => block.kind === "reasoning"))}
      {body()}
      {parts(others.filter((block) => block.kind !== "reasoning"))}
    </Fold>
  );
}

function Part({ block }: { block: Block }) {
  const { kind, source, name, text, hash } = block;
  if (kind === "image" || kind === "audio" || kind === "file") return <Media block={block} />;
  const content = text == null ? <span className="mono muted">hash {hash}</span> : <Json text={text} />;

  const captions: Partial<Record<Block["kind"], [string, string]>> = {
    tool_call: [`Calls ${name ?? "a tool"}`, SOURCES.tool.color],
    reasoning: ["Reasoning", SOURCES.history.color],
  };
  const caption = source === "retrieved" ? [chunkName(block), SOURCES.retrieved.color] : captions[kind];
  if (!caption) return content;
  return (
    <div className={styles.part} style={{ borderColor: caption[1] }}>
      <small>{caption[0]}</small>
      {content}
    </div>
  );
}
