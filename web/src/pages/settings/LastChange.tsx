import { Link } from "@tanstack/react-router";
import { api } from "@/api/client";
import { moment } from "@/lib/format";

const action = "change_settings";

/** Who last changed the project's settings. It reads the audit log, and so is for admins. */
export function LastChange() {
  const log = api.useQuery("get", "/api/v1/audit", { params: { query: { action, limit: 1 } } }, { staleTime: 0 });
  const latest = log.data?.entries[0];
  if (!latest) return null;
  return (
    <span style={{ overflowWrap: "anywhere" }}>
      Last changed by {latest.who},{" "}
      <Link
        to="/settings"
        search={{ tab: "audit", action }}
        style={{ textDecoration: "underline", whiteSpace: "nowrap" }}
      >
        {moment(latest.time)}
      </Link>
    </span>
  );
}
