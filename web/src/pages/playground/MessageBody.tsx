import { ActionIcon, Group, Stack, Textarea, TextInput } from "@mantine/core";
import { X } from "lucide-react";
import { plain } from "@/lib/format";
import { Image } from "@/pages/prompts/Image";
import { partsOf, toolCallsOf, type Message, type Part, type ToolCall } from "@/pages/prompts/messages";
import { AddButton } from "./AddButton";

interface Props {
  message: Message;
  isTemplate?: boolean;
  onChange: (message: Message) => void;
}

const newCall = (): ToolCall => ({
  id: `call_${Math.random().toString(36).slice(2, 10)}`,
  type: "function",
  function: { name: "", arguments: "{}" },
});

export function MessageBody({ message, isTemplate, onChange }: Props) {
  if (message.placeholder != null) {
    return (
      <TextInput
        size="xs"
        aria-label="Variable"
        classNames={{ input: "mono" }}
        value={message.placeholder}
        onChange={({ target }) => onChange({ placeholder: target.value })}
      />
    );
  }

  const parts = message.content == null ? [{ type: "text", text: "" }] : partsOf(message);
  const calls = message.role === "assistant" ? toolCallsOf(message) : [];
  const setCalls = (calls: ToolCall[]) =>
    onChange({ ...message, content: message.content ?? "", tool_calls: calls.length > 0 ? calls : undefined });

  /** One text stays a plain string, as it was written. */
  function setParts(parts: Part[]) {
    const isPlain = parts.length <= 1 && parts.every(({ type }) => type === "text");
    onChange({ ...message, content: isPlain ? (parts[0]?.text ?? "") : parts });
  }

  return (
    <>
      {message.role === "tool" && (
        <TextInput
          size="xs"
          aria-label="Id of the tool call"
          placeholder="The id of the call that it answers"
          classNames={{ input: "mono" }}
          value={message.tool_call_id ?? ""}
          onChange={({ target }) => onChange({ ...message, tool_call_id: target.value })}
        />
      )}
      {parts.map((part, index) =>
        part.text != null ? (
          <Textarea
            key={index}
            size="xs"
            autosize
            maxRows={18}
            aria-label="Text"
            placeholder={isTemplate ? "Text, with {{variables}}, {% if %} and {% for %}" : "Text"}
            value={part.text}
            onChange={({ target }) => setParts(parts.with(index, { ...part, text: target.value }))}
          />
        ) : (
          <Group key={index} gap={4} wrap="nowrap" align="start">
            <div>
              {part.image_url ? <Image url={part.image_url.url} /> : <span className="muted">[{part.type}]</span>}
            </div>
            <ActionIcon
              size={24}
              aria-label="Remove the attachment"
              onClick={() => setParts(parts.toSpliced(index, 1))}
            >
              <X />
            </ActionIcon>
          </Group>
        ),
      )}
      {calls.map((call, index) => (
        <ToolCallEditor
          key={index}
          call={call}
          onChange={(changed) => setCalls(calls.with(index, changed))}
          onRemove={() => setCalls(calls.toSpliced(index, 1))}
        />
      ))}
      {message.role === "assistant" && (
        <AddButton onClick={() => setCalls([...calls, newCall()])}>Add a tool call</AddButton>
      )}
    </>
  );
}

function ToolCallEditor({
  call,
  onChange,
  onRemove,
}: {
  call: ToolCall;
  onChange: (call: ToolCall) => void;
  onRemove: () => void;
}) {
  const edit = (changes: ToolCall["function"]) => onChange({ ...call, function: { ...call.function, ...changes } });
  return (
    <Stack role="group" aria-label="Tool call" gap={4}>
      <Group gap={6} wrap="nowrap">
        <TextInput
          size="xs"
          flex={1}
          aria-label="Tool"
          placeholder="The tool’s name"
          classNames={{ input: "mono" }}
          value={call.function?.name ?? ""}
          onChange={({ target }) => edit({ name: target.value })}
        />
        <span className="mono muted clip" style={{ maxWidth: "40%" }} title={call.id}>
          {call.id}
        </span>
        <ActionIcon size={24} aria-label="Remove the tool call" onClick={onRemove}>
          <X />
        </ActionIcon>
      </Group>
      <Textarea
        size="xs"
        autosize
        maxRows={8}
        aria-label="Arguments"
        spellCheck={false}
        classNames={{ input: "mono" }}
        value={plain(call.function?.arguments)}
        onChange={({ target }) => edit({ arguments: target.value })}
      />
    </Stack>
  );
}
