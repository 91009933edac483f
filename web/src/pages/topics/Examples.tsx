import { Anchor, Stack } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { plural } from "@/lib/format";

/** One of a topic's questions, and the others when they are asked for. Each opens its trace. */
export function Examples({ examples }: { examples: Schemas["TopicExample"][] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? examples : examples.slice(0, 1);
  return (
    <Stack gap={2} fz="xs" align="start">
      {shown.map(({ trace_id, question }) => (
        <Link key={trace_id} to="/traces/$id" params={{ id: trace_id }} className="muted">
          {question}
        </Link>
      ))}
      {examples.length > 1 && (
        <Anchor component="button" fz="xs" ta="left" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Fewer examples" : plural(examples.length - 1, "more example")}
        </Anchor>
      )}
    </Stack>
  );
}
