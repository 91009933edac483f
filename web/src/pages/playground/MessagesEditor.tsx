import { ActionIcon, NativeSelect, Stack } from "@mantine/core";
import { ArrowUp, X } from "lucide-react";
import { colorOf, nameOfRole, toolCallsOf, type Message } from "@/pages/prompts/messages";
import { AddButton } from "./AddButton";
import { MessageBody } from "./MessageBody";
import styles from "./Playground.module.css";

const ROLES = ["system", "developer", "user", "assistant", "tool"].map((value) => ({
  value,
  label: nameOfRole(value),
}));
const PLACEHOLDER = { value: "placeholder", label: "A variable’s messages" };

interface Props {
  messages: Message[];
  /** A prompt's messages may have variables. Those of a variable are sent as they are. */
  isTemplate?: boolean;
  onChange: (messages: Message[]) => void;
}

export function MessagesEditor({ messages, isTemplate, onChange }: Props) {
  const next = { role: messages.at(-1)?.role === "user" ? "assistant" : "user", content: "" };
  return (
    <Stack gap={8}>
      {messages.map((message, index) => (
        <div key={index} role="group" aria-label={`Message ${index + 1}`} className={styles.message}>
          <div className={styles.messageHead}>
            <i style={{ background: colorOf(message) }} />
            <NativeSelect
              size="xs"
              variant="unstyled"
              aria-label="Role"
              mr="auto"
              data={isTemplate ? [...ROLES, PLACEHOLDER] : ROLES}
              value={message.placeholder == null ? (message.role ?? "") : PLACEHOLDER.value}
              onChange={({ target }) => onChange(messages.with(index, withRole(messages, index, target.value)))}
            />
            {index > 0 && (
              <ActionIcon
                size={24}
                aria-label="Move up"
                title="Move up"
                onClick={() => onChange(messages.toSpliced(index - 1, 2, message, messages[index - 1]!))}
              >
                <ArrowUp />
              </ActionIcon>
            )}
            <ActionIcon
              size={24}
              aria-label="Remove the message"
              title="Remove"
              onClick={() => onChange(messages.toSpliced(index, 1))}
            >
              <X />
            </ActionIcon>
          </div>
          <MessageBody
            message={message}
            isTemplate={isTemplate}
            onChange={(changed) => onChange(messages.with(index, changed))}
          />
        </div>
      ))}
      <AddButton onClick={() => onChange([...messages, next])}>Add a message</AddButton>
    </Stack>
  );
}

/** It keeps its content. A tool's result is at first that of the last call before it. */
function withRole(messages: Message[], index: number, role: string): Message {
  if (role === PLACEHOLDER.value) return { placeholder: "history" };
  const content = messages[index]?.content ?? "";
  if (role !== "tool") return { role, content };
  return { role, content, tool_call_id: messages.slice(0, index).flatMap(toolCallsOf).at(-1)?.id ?? "" };
}
