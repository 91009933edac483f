import { Button, Group, Stack, Textarea } from "@mantine/core";
import { useState, type KeyboardEvent } from "react";
import { api } from "@/api/client";
import { Outcome } from "@/ui/Outcome";
import { refreshComments } from "./useComments";

interface Props {
  traceId: string;
  spanId: string | undefined;
  onClose: () => void;
}

export function CommentForm({ traceId, spanId, onClose }: Props) {
  const [text, setText] = useState("");
  const add = api.useMutation("post", "/api/v1/traces/{id}/comments", { onSuccess: refreshComments });

  function send() {
    if (!text.trim() || add.isPending) return;
    add.mutate({ params: { path: { id: traceId } }, body: { text, span_id: spanId } }, { onSuccess: onClose });
  }

  function onKeyDown({ key, ctrlKey, metaKey }: KeyboardEvent) {
    if (key === "Enter" && (ctrlKey || metaKey)) send();
    if (key === "Escape" && !text) onClose();
  }

  return (
    <Stack gap={6}>
      <Textarea
        autoFocus
        // Esc would otherwise close the drawer, with what was typed.
        data-mantine-stop-propagation
        aria-label="Your comment"
        autosize
        minRows={2}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      {!!add.error && <Outcome of={add} />}
      <Group justify="end" gap={8}>
        <Button variant="default" size="xs" onClick={onClose}>
          Cancel
        </Button>
        <Button size="xs" title="Ctrl-Enter" disabled={!text.trim()} loading={add.isPending} onClick={send}>
          Post
        </Button>
      </Group>
    </Stack>
  );
}
