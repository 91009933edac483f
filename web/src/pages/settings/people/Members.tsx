import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis, Users } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useIdentity } from "@/api/hooks";
import { moment } from "@/lib/format";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { GRANT_COLUMNS } from "./grants";
import { ChangeRole, Remove, ResetPassword, SignOutEverywhere } from "./memberDialogs";

type Member = Schemas["Member"];

interface Props {
  members: Member[];
  onLink: (link: Schemas["InvitationLink"]) => void;
}

const ACTIONS = [
  { label: "Change role", Dialog: ChangeRole, appliesTo: (member: Member) => !member.is_by_groups },
  { label: "Reset password", Dialog: ResetPassword, appliesTo: (member: Member) => member.has_password },
  { label: "Sign out everywhere", Dialog: SignOutEverywhere, appliesTo: () => true },
  { label: "Remove", Dialog: Remove, appliesTo: () => true },
];

function nameAndEmail({ name, email }: Member) {
  return (
    <>
      <div>{name}</div>
      <small className="muted">{email}</small>
    </>
  );
}

function wayIn({ has_password, is_by_groups }: Member) {
  if (is_by_groups) return "Single sign-on, whose groups give the role";
  return has_password ? "Password" : "Single sign-on";
}

export function Members({ members, onLink }: Props) {
  const ownId = useIdentity().data?.person?.id;
  const [chosen, choose] = useState<(typeof ACTIONS)[number] & { member: Member }>();
  const menu = (member: Member) => (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <ActionIcon aria-label={`Edit ${member.name}`}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {ACTIONS.filter(({ appliesTo }) => appliesTo(member)).map((action) => (
          <Menu.Item key={action.label} onClick={() => choose({ ...action, member })}>
            {action.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );

  return (
    <Panel flush title="People">
      <DataTable
        label="The project’s people"
        rows={members}
        empty={
          <Empty icon={Users} title="Nobody has an account yet">
            With accounts, each label and each read of text has a person’s name.
          </Empty>
        }
        columns={[
          { title: "Name", cell: nameAndEmail },
          ...GRANT_COLUMNS,
          { title: "Signs in with", minor: true, cell: wayIn },
          { title: "Last sign-in", minor: true, cell: ({ signed_in_time }) => moment(signed_in_time) },
          { title: "Change", numeric: true, cell: (member) => (member.id === ownId ? <Tag>you</Tag> : menu(member)) },
        ]}
      />
      {chosen && <chosen.Dialog member={chosen.member} onLink={onLink} onClose={() => choose(undefined)} />}
    </Panel>
  );
}
