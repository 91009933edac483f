import { Button, Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { count, plural } from "@/lib/format";
import { LinkButton } from "@/ui/LinkButton";

interface Props {
  name: string;
  filled: Schemas["QueueFilled"];
  onClose: () => void;
}

/** What came of adding items. */
export function Filled({ name, filled: { added, known, without_text, progress }, onClose }: Props) {
  return (
    <Stack gap="sm">
      <Text role="status" style={{ overflowWrap: "anywhere" }}>
        Added {plural(added, "item")} to {name}.{known > 0 && ` It had ${count(known)} already.`}
        {without_text > 0 && ` Left out ${count(without_text)} with no text to review.`}
      </Text>
      <Group justify="end" gap={8}>
        {progress.left_for_you > 0 && (
          <LinkButton to="/reviews/$name/review" params={{ name }}>
            Review now
          </LinkButton>
        )}
        <Button autoFocus size="xs" onClick={onClose}>
          Done
        </Button>
      </Group>
    </Stack>
  );
}
