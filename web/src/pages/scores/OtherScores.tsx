import { Link } from "@tanstack/react-router";
import { plural } from "@/lib/format";
import type { View } from "@/lib/view";
import { LeftOut } from "@/ui/LeftOut";

/** Leads to the scores that a page has no room for. */
export function OtherScores({ names, view }: { names: string[]; view: View }) {
  if (names.length === 0) return null;
  return (
    <LeftOut>
      Not shown here:{" "}
      <Link to="/scores" search={{ ...view, score: names[0] }} style={{ textDecoration: "underline" }}>
        {plural(names.length, "more score")}
      </Link>
    </LeftOut>
  );
}
