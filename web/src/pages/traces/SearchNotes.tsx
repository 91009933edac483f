import { Box } from "@mantine/core";
import { EyeOff } from "lucide-react";
import type { Schemas } from "@/api/client";
import { SkippedText } from "@/ui/SkippedText";
import { Notice } from "@/ui/Tag";

export const redactionNote = (searchedFor: string) =>
  `Searched for “${searchedFor}”, since stored text is redacted. A placeholder matches any value of its kind.`;

/** How a search differed from what was asked. */
export function SearchNotes({ pages }: { pages: (Schemas["TraceList"] | undefined)[] }) {
  const searchedFor = pages[0]?.searched_for;
  return (
    <>
      {searchedFor && (
        <Box role="status" flex="none">
          <Notice icon={<EyeOff />}>{redactionNote(searchedFor)}</Notice>
        </Box>
      )}
      {pages.some((page) => page?.skipped_damaged_text) && <SkippedText />}
    </>
  );
}
