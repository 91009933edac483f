import { Group, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import type { View } from "@/lib/view";
import { Plain } from "@/text/Plain";
import { Confirm } from "@/ui/Confirm";
import { Outcome } from "@/ui/Outcome";
import { Tag } from "@/ui/Tag";
import { refreshComments } from "./useComments";

/** `about` is its span, where the list has those of several. */
export function Comment({ comment, about }: { comment: Schemas["Comment"]; about?: Schemas["SpanView"] }) {
  const { id, trace_id, author, time, text, is_correction, may_delete } = comment;
  const remove = api.useMutation("delete", "/api/v1/traces/{id}/comments/{comment}", { onSuccess: refreshComments });

  return (
    <article aria-label={`${is_correction ? "Correction" : "Comment"} by ${author}`}>
      <Group gap="0 6px" style={{ overflowWrap: "anywhere" }}>
        <Text fw={550}>{author}</Text>
        {is_correction && (
          <Tag tone="accent" title="What a reviewer says the answer should have been">
            correction
          </Tag>
        )}
        <Text fz="xs" c="dimmed" mr="auto">
          {moment(time)}
          {about && (
            <>
              , on{" "}
              <Link to="." search={(view: View) => ({ ...view, span: about.span_id })} replace resetScroll={false}>
                {about.name}
              </Link>
            </>
          )}
        </Text>
        {may_delete && (
          <Confirm
            label="Delete"
            size="compact-xs"
            warning="The comment will be gone for good."
            loading={remove.isPending}
            onConfirm={() => remove.mutate({ params: { path: { id: trace_id, comment: id } } })}
          />
        )}
      </Group>
      {text == null ? <i className="muted">Your role does not allow reading its text.</i> : <Plain text={text} />}
      {!!remove.error && <Outcome of={remove} />}
    </article>
  );
}
