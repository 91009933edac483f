import { Group, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { LinkButton } from "@/ui/LinkButton";
import { Panel } from "@/ui/Panel";
import { isBrokenMonitor, NEXT_STEPS } from "./kinds";

/** What an alert shows if it has no diagnosis. */
export function NextStep({ alert }: { alert: Schemas["Alert"] }) {
  if (isBrokenMonitor(alert)) {
    return <Panel title="Next">Correct the monitor. Until then it watches nothing.</Panel>;
  }
  const { advice, label, to, tab } = NEXT_STEPS[alert.kind] ?? {
    advice: "This alert has no diagnosis. Its traces show what happened.",
    label: "Open the traces",
    to: "/traces",
  };
  return (
    <Panel title="Next">
      <Group justify="space-between">
        <Text>{advice}</Text>
        <LinkButton to={to} search={tab ? { tab } : { where: alert.traces }} variant="filled">
          {label}
        </LinkButton>
      </Group>
    </Panel>
  );
}
