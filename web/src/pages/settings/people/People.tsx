import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { Loaded } from "@/ui/Loaded";
import { Invitations } from "./Invitations";
import { Invite } from "./Invite";
import { LinkDialog } from "./LinkDialog";
import { Members } from "./Members";

export function People() {
  const list = api.useQuery("get", "/api/v1/people", {}, { staleTime: 0, gcTime: 0 });
  const [link, setLink] = useState<Schemas["InvitationLink"]>();
  return (
    <>
      <Loaded query={list}>
        {({ people, invitations }) => (
          <>
            <Members members={people} onLink={setLink} />
            {invitations.length > 0 && <Invitations invitations={invitations} />}
            <Invite onLink={setLink} />
          </>
        )}
      </Loaded>
      {link && <LinkDialog link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}
