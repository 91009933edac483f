import { Box } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useMissingData } from "@/api/missingData";
import { Notice } from "./Tag";
import { WithCode } from "./WithCode";

export function MissingData() {
  const warning = useMissingData();
  if (!warning) return null;
  return (
    <Box role="alert" bg="var(--bad-soft)">
      <Notice tone="bad" icon={<TriangleAlert />}>
        <b>Data is missing.</b> <WithCode text={warning} />
      </Notice>
    </Box>
  );
}
