import { Box, Group } from "@mantine/core";
import { Copy } from "./Copy";

const WRAPPED = { whiteSpace: "pre-wrap", overflowWrap: "anywhere" } as const;

/** Lines to paste somewhere. */
export function Snippet({ wraps, children }: { wraps?: boolean; children: string }) {
  return (
    <Group align="start" wrap="nowrap" gap={0} p={6} bdrs={8} bg="var(--raised)">
      <Box
        component="pre"
        className="mono"
        tabIndex={0}
        flex={1}
        m={0}
        px={6}
        py={3}
        style={wraps ? WRAPPED : { overflowX: "auto" }}
      >
        {children}
      </Box>
      <Copy text={children} />
    </Group>
  );
}
