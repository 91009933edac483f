import { Text } from "@mantine/core";
import type { ReactNode } from "react";

/** Says what a limit has left out. */
export function LeftOut({ children }: { children: ReactNode }) {
  return (
    <Text c="dimmed" fz="xs" ta="center" px={14} py={6}>
      {children}
    </Text>
  );
}
