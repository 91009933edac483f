import { Code, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { SOURCES } from "@/charts/colors";
import { plain } from "@/lib/format";
import { LONGEST_OPEN, WithSlots } from "@/pages/templates/TemplateText";
import { Json } from "@/text/Json";
import { Facts } from "@/ui/Facts";
import { Fold } from "@/ui/Fold";
import { Image } from "./Image";
import { colorOf, nameOfRole, nameOfTool, partsOf, textOf, toolCallsOf, type Message } from "./messages";

/** A variable, a condition or a loop. */
const TAG = /(\{\{[^{}]+\}\}|\{%[^%]+%\})/;

/** All that a prompt sends: its model, parameters, messages, tools and response format. */
export function Definition({ definition }: { definition: Schemas["PromptDefinition"] }) {
  const { model, parameters = {}, messages, tools = [], response_format } = definition;
  const settings = Object.entries(parameters).map(([name, value]): [string, string] => [name, plain(value)]);
  return (
    <Stack gap={8}>
      <Facts facts={[["Model", model], ...settings]} />
      {messages.map((message, index) => (
        <MessageCard key={index} message={message} />
      ))}
      {tools.map((tool, index) => (
        <JsonCard key={index} title={`Tool ${nameOfTool(tool)}`} color={SOURCES.tool_schema.color} value={tool} />
      ))}
      {response_format != null && <JsonCard title="Response format" value={response_format} />}
    </Stack>
  );
}

function MessageCard({ message }: { message: Message }) {
  if (message.placeholder) {
    return (
      <Text c="dimmed" px={8}>
        The messages in <Code>{message.placeholder}</Code> go here.
      </Text>
    );
  }
  const text = textOf(message);
  return (
    <Fold
      title={nameOfRole(message.role ?? "")}
      color={colorOf(message)}
      text={text}
      startsOpen={text.length <= LONGEST_OPEN}
    >
      {partsOf(message).map(({ type, text, image_url }, index) => (
        <div key={index}>
          {text != null && <WithSlots text={text} slot={TAG} />}
          {image_url && <Image url={image_url.url} />}
          {text == null && !image_url && <span className="muted">[{type}]</span>}
        </div>
      ))}
      {toolCallsOf(message).map((call, index) => (
        <Fold key={index} title={`Asks for ${call.function?.name}`}>
          <Json text={plain(call.function?.arguments)} />
        </Fold>
      ))}
    </Fold>
  );
}

function JsonCard({ title, color, value }: { title: string; color?: string; value: unknown }) {
  return (
    <Fold title={title} color={color} text={plain(value)} startsOpen={false}>
      <Json text={plain(value)} />
    </Fold>
  );
}
