// A role in a project, which may be bound to a tenant.

import type { Schemas } from "@/api/client";
import type { Column } from "@/ui/DataTable";
import { Tag } from "@/ui/Tag";

export type Grant = Schemas["Grant"];

/** The roles that a person can have. A key can also have those that only send. */
export const READING_ROLES = [
  { value: "metadata", label: "metadata: reads all but text" },
  { value: "text", label: "text: reads all" },
  { value: "admin", label: "admin: reads and changes all" },
];

export const GRANT_COLUMNS: Column<Grant>[] = [
  { title: "Role", cell: ({ role }) => <Tag tone="accent">{role}</Tag> },
  { title: "Tenant", cell: ({ tenant }) => tenant ?? <span className="muted">all</span> },
];

/** What to send for the boxes. An admin is bound to no tenant. */
export const readGrant = ({ role, tenant }: Grant): Grant => ({
  role,
  tenant: (role !== "admin" && tenant?.trim()) || null,
});
