import { Group } from "@mantine/core";
import { PencilLine } from "lucide-react";
import { shortId } from "@/lib/format";
import { parseView, useView, type View } from "@/lib/view";
import { Confirm } from "@/ui/Confirm";
import { LinkButton } from "@/ui/LinkButton";
import { Notice } from "@/ui/Tag";
import { discardDraft, keyOf, useUnsavedDrafts } from "./drafts";

const nameOf = ({ trace, prompt }: View) =>
  [trace && `a call of trace ${shortId(trace)}`, prompt].filter(Boolean).join(" and ") || "a new prompt";

/** The way back to edits of what was opened before. */
export function OtherDrafts() {
  const [view] = useView();
  const others = useUnsavedDrafts().filter((key) => key !== keyOf(view));
  return others.map((key) => (
    <Notice key={key} tone="warn" icon={<PencilLine />}>
      <Group gap={8}>
        You have unsaved edits to {nameOf(parseView(key))}.
        <LinkButton to="/playground" search={parseView(key)} size="compact-xs">
          Go back to them
        </LinkButton>
        <Confirm
          label="Discard"
          size="compact-xs"
          warning="The edits and their answers are lost."
          onConfirm={() => discardDraft(key)}
        />
      </Group>
    </Notice>
  ));
}
