import { Box } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Notice } from "./Tag";
import { WithCode } from "./WithCode";

export const SKIPPED_TEXT = "Some text was not searched, since the key that encrypts it is damaged.";

/** Goes with the results of a search, so that a trace that is not among them is not taken to be absent. */
export function SkippedText() {
  return (
    <Box role="alert" flex="none">
      <Notice tone="warn" icon={<TriangleAlert />}>
        {SKIPPED_TEXT} <WithCode text="`tellwhy verify` says what to do." />
      </Notice>
    </Box>
  );
}
