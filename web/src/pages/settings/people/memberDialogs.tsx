// What an admin can do to another member.

import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import { FormDialog } from "@/pages/prompts/FormDialog";
import { GrantInputs } from "./GrantInputs";
import { readGrant, type Grant } from "./grants";

interface Props {
  member: Schemas["Member"];
  onLink: (link: Schemas["InvitationLink"]) => void;
  onClose: () => void;
}

const at = ({ id }: Schemas["Member"]) => ({ params: { path: { id } } });

const refreshPeople = () => refresh("/api/v1/people");

export function ChangeRole({ member, onClose }: Props) {
  const [typed, setTyped] = useState<Grant>(member);
  const grant = readGrant(typed);
  const change = api.useMutation("put", "/api/v1/people/{id}", { onSuccess: () => refreshPeople().then(onClose) });
  return (
    <FormDialog
      title={`The role of ${member.name}`}
      about="It applies at once, also where they are signed in."
      action="Change role"
      isReady={grant.role !== member.role || grant.tenant !== (member.tenant ?? null)}
      onSubmit={() => change.mutate({ ...at(member), body: grant })}
      {...{ change, onClose }}
    >
      <GrantInputs grant={typed} onChange={setTyped} />
    </FormDialog>
  );
}

export function ResetPassword({ member, onLink, onClose }: Props) {
  const change = api.useMutation("post", "/api/v1/people/{id}/reset", {
    onSuccess(link) {
      onClose();
      onLink(link);
      return refreshPeople();
    },
  });
  return (
    <FormDialog
      title={`Reset the password of ${member.name}`}
      about="You get a link with which they choose a new one."
      action="Make the link"
      isReady
      onSubmit={() => change.mutate(at(member))}
      {...{ change, onClose }}
    >
      {null}
    </FormDialog>
  );
}

export function SignOutEverywhere({ member, onClose }: Props) {
  const change = api.useMutation("post", "/api/v1/people/{id}/sign-out", { onSuccess: onClose });
  return (
    <FormDialog
      title={`Sign ${member.name} out`}
      about="Their session ends in every browser. They keep their role, and can sign in again."
      action="Sign out everywhere"
      isReady
      onSubmit={() => change.mutate(at(member))}
      {...{ change, onClose }}
    >
      {null}
    </FormDialog>
  );
}

export function Remove({ member, onClose }: Props) {
  const change = api.useMutation("delete", "/api/v1/people/{id}", { onSuccess: () => refreshPeople().then(onClose) });
  return (
    <FormDialog
      title={`Remove ${member.name}`}
      about={`They lose this project at once${member.is_by_groups ? ", until their groups give it at a later sign-in" : ""}. Their labels stay, and so do any keys that they made.`}
      action="Remove"
      isReady
      onSubmit={() => change.mutate(at(member))}
      {...{ change, onClose }}
    >
      {null}
    </FormDialog>
  );
}
