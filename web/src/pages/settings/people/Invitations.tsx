import { api, refresh, type Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import { Confirm } from "@/ui/Confirm";
import { DataTable } from "@/ui/DataTable";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";

type Invitation = Schemas["Invitation"];

function gift({ kind, role, tenant }: Invitation) {
  if (kind === "reset") return <Tag>new password</Tag>;
  return <Tag tone="accent">{tenant ? `${role} · ${tenant}` : role}</Tag>;
}

export function Invitations({ invitations }: { invitations: Invitation[] }) {
  const withdraw = api.useMutation("delete", "/api/v1/invitations/{id}", {
    onSettled: () => refresh("/api/v1/people"),
  });
  const action = ({ id }: Invitation) => (
    <Confirm
      key={id}
      label="Withdraw"
      warning="The link stops working."
      onConfirm={() => withdraw.mutate({ params: { path: { id } } })}
    />
  );

  return (
    <Panel flush title="Links not yet used" actions={<Outcome of={withdraw} done="Withdrawn" />}>
      <DataTable
        label="Invitations"
        rows={invitations}
        columns={[
          { title: "For", cell: ({ email }) => email ?? "The first admin" },
          { title: "Gives", cell: gift },
          { title: "From", minor: true, cell: ({ who }) => who },
          { title: "Until", minor: true, cell: ({ expires_time }) => moment(expires_time) },
          { title: "Change", numeric: true, cell: action },
        ]}
      />
    </Panel>
  );
}
