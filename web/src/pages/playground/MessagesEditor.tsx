import { ActionIcon, Button, Group, NativeSelect, Stack } from "@mantine/core";
import { ArrowUp, Undo2, X } from "lucide-react";
import { useState } from "react";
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
  const [removed, setRemoved] = useState<{ index: number; message: Message }>();

  function remove(index: number) {
    setRemoved({ index, message: messages[index]! });
    onChange(messages.toSpliced(index, 1));
  }

  function putBack(index: number, message: Message) {
    setRemoved(undefined);
    onChange(messages.toSpliced(index, 0, message));
  }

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
            <ActionIcon size={24} aria-label="Remove the message" title="Remove" onClick={() => remove(index)}>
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
      <Group gap={4}>
        <AddButton onClick={() => onChange([...messages, next])}>Add a message</AddButton>
        {removed && (
          <Button
            variant="subtle"
            size="compact-xs"
            leftSection={<Undo2 />}
            onClick={() => putBack(removed.index, removed.message)}
          >
            Undo the removal
          </Button>
        )}
      </Group>
    </Stack>
  );
}

/** It keeps all that it had, for when its role is changed back. A tool's result is at first that of the last call. */
function withRole(messages: Message[], index: number, role: string): Message {
  const message = messages[index]!;
  if (role === PLACEHOLDER.value) return { ...message, placeholder: "history" };
  const lastCall = role === "tool" ? messages.slice(0, index).flatMap(toolCallsOf).at(-1) : undefined;
  return { ...message, role, placeholder: undefined, tool_call_id: message.tool_call_id ?? lastCall?.id };
}
