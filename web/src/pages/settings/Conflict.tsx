import { Button, Group, Stack } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Snippet } from "@/ui/Snippet";
import { Notice } from "@/ui/Tag";

interface Props {
  /** What the server has now. */
  theirs: string;
  onKeep: () => void;
  onReplace: () => void;
}

/** Another admin's version of a file that is being edited, and the choice between the two. */
export function Conflict({ theirs, onKeep, onReplace }: Props) {
  return (
    <Stack role="alert" gap={8}>
      <Notice tone="warn" icon={<TriangleAlert />}>
        Someone else has {theirs ? "changed" : "emptied"} this file since you began, so yours is not saved.
        {theirs && " Theirs is below. To keep both, copy their change into yours first."}
      </Notice>
      {theirs && <Snippet>{theirs}</Snippet>}
      <Group gap={8}>
        <Button size="xs" onClick={onReplace}>
          Replace theirs with mine
        </Button>
        <Button variant="default" size="xs" onClick={onKeep}>
          Keep theirs, and discard mine
        </Button>
      </Group>
    </Stack>
  );
}
