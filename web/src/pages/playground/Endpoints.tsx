import { Link } from "@tanstack/react-router";
import { PlugZap } from "lucide-react";
import { useIsAdmin } from "@/api/hooks";
import { unique } from "@/lib/lists";
import { Notice } from "@/ui/Tag";

interface Props {
  /** Of the models that have an endpoint. Undefined until they are known. */
  patterns: string[] | undefined;
  /** The variants' models that have none. */
  models: string[];
}

/** The way on when a model cannot be reached. */
export function Endpoints({ patterns, models }: Props) {
  const isAdmin = useIsAdmin();
  const named = unique(models.filter(Boolean));
  if (!patterns || (patterns.length > 0 && named.length === 0)) return null;
  return (
    <Notice tone="warn" icon={<PlugZap />}>
      {patterns.length === 0 ? (
        <>
          <b>No endpoint is set,</b> so no model can be called. You can still edit and save prompts.
        </>
      ) : (
        <>
          <b>No endpoint has the model {named.join(" or ")}.</b> There are endpoints for {patterns.join(", ")}.
        </>
      )}{" "}
      {isAdmin ? (
        <Link to="/settings" search={{ tab: "replay" }} style={{ textDecoration: "underline" }}>
          Add an endpoint
        </Link>
      ) : (
        "An admin can add one in Settings, under Replay"
      )}
      . Your edits stay here.
    </Notice>
  );
}
