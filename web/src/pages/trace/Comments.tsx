import { Button, Group, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useRef } from "react";
import type { Schemas } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";
import { Comment } from "./Comment";
import { CommentForm } from "./CommentForm";
import { useComments } from "./useComments";

/** Those of one span, or with no `span` all of the trace's. */
export function Comments({ trace, span }: { trace: Schemas["TraceView"]; span?: Schemas["SpanView"] }) {
  const query = useComments(trace);
  const mayComment = useMayReadText() && trace.text === "kept";
  const button = useRef<HTMLButtonElement>(null);
  const [isWriting, { open, close }] = useDisclosure(false, { onClose: () => button.current?.focus() });
  const title = span ? "Comments on this span" : "Comments";

  return (
    <Stack component="section" aria-label={title} gap={10}>
      <Group justify="space-between">
        <Text component={span ? "h3" : "h2"} fw={600}>
          {title}
        </Text>
        {mayComment && (
          <Button ref={button} variant="default" size="xs" onClick={open}>
            Write a comment
          </Button>
        )}
      </Group>
      <Loaded query={query}>
        {({ comments }) => {
          const shown = comments.filter(({ span_id }) => !span || span_id === span.span_id);
          if (shown.length === 0) return !isWriting && <Text c="dimmed">No comments.</Text>;
          return (
            <Paged items={shown}>
              {(comment) => (
                <Comment
                  key={comment.id}
                  comment={comment}
                  about={span ? undefined : trace.spans.find(({ span_id }) => span_id === comment.span_id)}
                />
              )}
            </Paged>
          );
        }}
      </Loaded>
      {isWriting && <CommentForm traceId={trace.trace_id} spanId={span?.span_id} onClose={close} />}
    </Stack>
  );
}
