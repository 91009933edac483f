import { Select, TextInput } from "@mantine/core";
import { READING_ROLES, type Grant } from "./grants";

interface Props {
  grant: Grant;
  /** Side by side, in a row that wraps. */
  inRow?: boolean;
  onChange: (grant: Grant) => void;
}

export function GrantInputs({ grant, inRow, onChange }: Props) {
  const isAdmin = grant.role === "admin";
  return (
    <>
      <Select
        label="Role"
        data={READING_ROLES}
        value={grant.role}
        onChange={(role) => onChange({ ...grant, role: role as Grant["role"] })}
        flex={inRow ? "1 1 14rem" : undefined}
      />
      <TextInput
        label="Only for tenant"
        placeholder="All tenants"
        disabled={isAdmin}
        value={isAdmin ? "" : (grant.tenant ?? "")}
        onChange={({ target }) => onChange({ ...grant, tenant: target.value })}
        flex={inRow ? "1 1 10rem" : undefined}
      />
    </>
  );
}
