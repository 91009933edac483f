import { Text } from "@mantine/core";
import { useLocation } from "@tanstack/react-router";
import { PREFIX } from "@/api/address";
import { api, problemOf, type Schemas } from "@/api/client";
import { useIdentity } from "@/api/hooks";
import { Entrance } from "@/app/signIn/Entrance";
import { Loaded } from "@/ui/Loaded";
import { JoinForm } from "./JoinForm";

function titleOf({ kind, project }: Schemas["OpenedInvitation"]) {
  if (kind === "first_admin") return "Make the first account";
  return kind === "reset" ? "Choose a new password" : `Join ${project}`;
}

/** The token is in the address's fragment, which no server or proxy gets, and so none logs. */
export default function Join() {
  const token = useLocation({ select: ({ hash }) => hash });
  const identity = useIdentity();
  const opened = api.useQuery("post", "/api/v1/invitation", { body: { token } }, { enabled: !!token });

  if (!token || problemOf(opened.error).code === "not_found") {
    return (
      <Entrance title="This link does not work">
        <Text>It has been used, withdrawn or cut short, or it has expired. Ask an admin for another.</Text>
        <a href={`${PREFIX}/`}>Go to tellwhy</a>
      </Entrance>
    );
  }
  // What the form asks for depends on who is signed in.
  const invitation = identity.isPending ? undefined : opened.data;
  return (
    <Entrance title={invitation ? titleOf(invitation) : "Invitation"}>
      <Loaded query={{ ...opened, data: invitation }}>
        {(invitation) => <JoinForm key={token} token={token} invitation={invitation} identity={identity.data} />}
      </Loaded>
    </Entrance>
  );
}
