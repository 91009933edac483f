import { Button, Divider, Group } from "@mantine/core";
import { MessageSquareDashed } from "lucide-react";
import { Fragment, useState } from "react";
import type { Schemas } from "@/api/client";
import { StackedBar } from "@/charts/Bars";
import { SOURCES } from "@/charts/colors";
import { plural } from "@/lib/format";
import { greatest } from "@/lib/lists";
import { Json } from "@/text/Json";
import { useMatchIndex, useSizeToMatch } from "@/text/match";
import { Empty } from "@/ui/Empty";
import { Fold } from "@/ui/Fold";
import { Paged } from "@/ui/Paged";
import { chunkName } from "./ContextWindow";
import { Message, NoText } from "./Message";

/** Of a long conversation, the first message and this many of the last are shown at first. */
const RECENT = 12;

/** JSON of more characters than this is folded, where it is a framework's state. */
const LONG_STATE = 400;

interface Props {
  span: Schemas["SpanView"];
  /** A framework hands an agent's whole state from span to span, which would bury the rest. */
  foldsState: boolean;
}

export function Messages({ span: { kind, tools, input, output, hits }, foldsState }: Props) {
  const [recent, setRecent] = useState(RECENT);
  const matchIn = useMatchIndex();
  const sizeFor = useSizeToMatch();
  const skipped = Math.max(0, input.length - 1 - recent);
  const isChat = kind === "llm";
  const mayHoldState = foldsState && ["chain", "agent", "other"].includes(kind);
  const isState = (text: string) => mayHoldState && text.length > LONG_STATE && /^\s*[[{]/.test(text);
  const startsOpen = ({ text }: Schemas["MessageView"]) => !isState(text) || matchIn(text) >= 0;
  if (tools.length + input.length + output.length + hits.length === 0) {
    return (
      <Empty icon={MessageSquareDashed} title="This span has no messages">
        All that it sent is under Attributes.
      </Empty>
    );
  }

  return (
    <>
      {tools.length > 0 && <Tools tools={tools} />}
      {input.map((message, index) => {
        const isShown =
          index === 0 || index > skipped || [message, ...message.blocks].some(({ text }) => matchIn(text) >= 0);
        return (
          <Fragment key={index}>
            {index === 1 && skipped > 0 && (
              <Button variant="subtle" size="xs" onClick={() => setRecent(recent * 3)}>
                Show earlier ({plural(skipped, "message")})
              </Button>
            )}
            {isShown && (
              <Message message={message} title={isChat ? undefined : "Input"} startsOpen={startsOpen(message)} />
            )}
          </Fragment>
        );
      })}
      {hits.length > 0 && <Hits hits={hits} />}
      {isChat && output.length > 0 && <Divider label="Output" labelPosition="left" color="var(--line)" />}
      <Paged items={output} size={sizeFor(output)}>
        {(message, index) => (
          <Message
            key={index}
            message={message}
            title={isChat ? undefined : "Output"}
            startsOpen={startsOpen(message)}
          />
        )}
      </Paged>
    </>
  );
}

function Tools({ tools }: { tools: Schemas["BlockView"][] }) {
  return (
    <Fold title={`${plural(tools.length, "tool")} offered`} color={SOURCES.tool_schema.color} startsOpen={false}>
      <Paged items={tools}>
        {({ name, text }, index) => (
          <Fold key={index} title={name} text={text} startsOpen={tools.length === 1}>
            {text ? <Json text={text} /> : <NoText />}
          </Fold>
        )}
      </Paged>
    </Fold>
  );
}

function Hits({ hits }: { hits: Schemas["HitView"][] }) {
  const sizeFor = useSizeToMatch();
  const whole = Math.max(
    1,
    greatest(hits, (hit) => hit.score),
  );
  return (
    <>
      <Divider label={`${plural(hits.length, "hit")}, in order`} labelPosition="left" color="var(--line)" />
      <Paged items={hits} size={sizeFor(hits)}>
        {(hit, index) => {
          const score = hit.score != null && (
            <Group gap={8} wrap="nowrap">
              <StackedBar
                height={6}
                whole={whole}
                parts={[{ ...SOURCES.retrieved, label: "Score", value: hit.score }]}
              />
              {hit.score.toFixed(3)}
            </Group>
          );
          return (
            <Fold key={index} title={`${index + 1}. ${chunkName(hit)}`} text={hit.text} aside={score}>
              {hit.text ? <Json text={hit.text} /> : <NoText />}
            </Fold>
          );
        }}
      </Paged>
    </>
  );
}
