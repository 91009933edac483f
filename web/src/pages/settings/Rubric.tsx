import { Button, Group, List, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { tomlOf } from "@/pages/scores/rubricToml";
import { Fold } from "@/ui/Fold";
import { Tag } from "@/ui/Tag";
import { useDraft } from "./drafts";

/** The label of the box in which a rubric is written. */
export const RUBRIC_FORM = "A rubric, in TOML";

export function Rubric({ rubric }: { rubric: Schemas["Rubric"] }) {
  const { id, name, task, levels, labels = [], about = "trace", needs } = rubric;
  const draft = useDraft(RUBRIC_FORM);

  function edit() {
    draft.edit("text", tomlOf(rubric));
    document.querySelector<HTMLElement>(`textarea[aria-label="${RUBRIC_FORM}"]`)?.focus();
  }

  return (
    <Fold title={name} text={task} aside={<Tag>about a {about}</Tag>} startsOpen={false}>
      <Text>{task}</Text>
      {labels.length > 0 ? (
        <Group gap={6}>
          <span className="muted">Labels:</span>
          {labels.map((label, index) => (
            <Tag key={index}>{label}</Tag>
          ))}
        </Group>
      ) : (
        <List type="ordered">
          {levels.map((level) => (
            <List.Item key={level}>{level}</List.Item>
          ))}
        </List>
      )}
      <Group justify="space-between">
        <Text c="dimmed" fz="xs">
          {id} · needs the {needs.join(", ")}
        </Text>
        <Button
          variant="default"
          size="compact-xs"
          disabled={draft.isEdited}
          title={draft.isEdited ? "First add or discard the rubric below" : undefined}
          onClick={edit}
        >
          Edit as a new version
        </Button>
      </Group>
    </Fold>
  );
}
