import { Box, Group } from "@mantine/core";
import { Copy } from "./Copy";

/** Lines to paste somewhere. */
export function Snippet({ children }: { children: string }) {
  return (
    <Group align="start" wrap="nowrap" gap={0} p={6} bdrs={8} bg="var(--raised)">
      <Box component="pre" className="mono" tabIndex={0} flex={1} m={0} px={6} py={3} style={{ overflowX: "auto" }}>
        {children}
      </Box>
      <Copy text={children} />
    </Group>
  );
}
