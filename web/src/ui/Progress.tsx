import { Group, Progress as Bar } from "@mantine/core";

export function Progress({ label, done, total, text }: { label: string; done: number; total: number; text: string }) {
  return (
    <Group gap={10} wrap="nowrap" fz="xs">
      <Bar
        aria-label={label}
        value={Math.min(100, (100 * done) / (total || 1))}
        transitionDuration={600}
        flex="1 0 5rem"
      />
      <span className="muted">{text}</span>
    </Group>
  );
}
