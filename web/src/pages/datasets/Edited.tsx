import { Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { count, plural } from "@/lib/format";
import { Sentences } from "@/ui/Sentences";

/** As in "3 added, 1 removed". */
export function changesOf({ added, changed, removed, unchanged = 0 }: Schemas["DatasetEdit"] & { unchanged?: number }) {
  const counts = Object.entries({ added, changed, removed, "there already": unchanged });
  return counts.flatMap(([what, items]) => (items > 0 ? `${count(items)} ${what}` : [])).join(", ") || "No change";
}

/** What an edit did. */
export function Edited({ edited }: { edited: Schemas["DatasetEdited"] }) {
  const { name, version, item_count, left_out } = edited;
  return (
    <Stack role="status" gap={6}>
      <Text style={{ overflowWrap: "anywhere" }}>
        {changesOf(edited)}.{" "}
        <Link to="/datasets/$name" params={{ name }}>
          {name}
        </Link>{" "}
        has {plural(item_count, "item")} in version {version}.
      </Text>
      <Sentences sentences={left_out} />
    </Stack>
  );
}
