import { Group } from "@mantine/core";
import type { ReactNode } from "react";

/** Named values on a line. Those without a value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <Group component="dl" m={0} gap="2px 16px" fz="xs">
      {facts.map(
        ([name, value]) =>
          value && (
            <Group key={name} gap={5} wrap="nowrap" maw="100%">
              <dt className="muted">{name}</dt>
              <dd className="clip" style={{ margin: 0, fontWeight: 500 }}>
                {value}
              </dd>
            </Group>
          ),
      )}
    </Group>
  );
}
