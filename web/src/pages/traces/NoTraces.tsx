import { Link } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { useView, useWhere } from "@/lib/view";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { useRefreshOnNewTraces } from "./useRefreshOnNewTraces";

export function NoTraces() {
  const [{ search }] = useView();
  const where = useWhere();
  useRefreshOnNewTraces();
  if (where.length === 0 && !search) {
    return (
      <Empty title="No traces yet">
        The <Link to="/">overview</Link> has the lines to paste into your application.
      </Empty>
    );
  }
  return (
    <Empty icon={SearchX} title="No traces match" action={<LinkButton to=".">Clear the filters</LinkButton>}>
      Try a longer stretch of time, or fewer filters.
    </Empty>
  );
}
