import { Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { score, shortened } from "@/lib/format";
import { TraceLink } from "@/pages/trace/TraceDrawer";
import { Tag } from "@/ui/Tag";
import { givenScores } from "./answers";
import { KeyButton } from "./KeyButton";
import { PREFERENCES } from "./options";
import styles from "./Review.module.css";
import type { Sent } from "./Sheet";
import { useKeys } from "./useKeys";

interface Props {
  form: Schemas["FormScore"][];
  sent: Sent;
  onBack: () => void;
}

/** The review that was just sent, beside what the judge gave. */
export function Previous({ form, sent: { item, answers, reviewed }, onBack }: Props) {
  useKeys({ b: onBack });
  const preference = PREFERENCES.find(({ value }) => value === answers.preferred);

  return (
    <Stack component="section" aria-label="Previous item" aria-live="polite" gap={2} className={styles.previous}>
      <Group gap="2px 10px">
        <Text fz="xs" className="clip" flex="1 1 12rem">
          <b>Sent</b> <span className="muted">{shortened(item.question ?? "", 200)}</span>
        </Text>
        {item.trace_id && <TraceLink id={item.trace_id}>Open the trace</TraceLink>}
        <KeyButton hotkey="B" variant="subtle" size="compact-xs" onClick={onBack}>
          Go back and change it
        </KeyButton>
      </Group>
      <Group gap="2px 6px">
        <span className="muted">You</span>
        {preference && <Tag tone="accent">{preference.label}</Tag>}
        {givenScores(form, answers).map(([name, answer]) => (
          <Tag key={name} tone="accent">
            {name} <b>{answer}</b>
          </Tag>
        ))}
        {reviewed.dataset && (
          <Text fz="xs" c="dimmed">
            The correction went to{" "}
            <Link to="/datasets/$name" params={{ name: reviewed.dataset }}>
              {reviewed.dataset}
            </Link>
          </Text>
        )}
      </Group>
      {reviewed.judged.map(({ name, version, value, label, reason }, index) => (
        <Text key={index} fz="xs" lineClamp={3} title={reason ?? undefined}>
          <span className="muted">The judge</span>{" "}
          <Tag title={version}>
            {name} <b>{value == null ? label : score(value)}</b>
          </Tag>{" "}
          {reason}
        </Text>
      ))}
    </Stack>
  );
}
