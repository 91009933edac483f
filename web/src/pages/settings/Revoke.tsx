import { Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useIdentity } from "@/api/hooks";
import { keyInUse } from "@/api/identity";
import { Confirm } from "@/ui/Confirm";
import { Snippet } from "@/ui/Snippet";
import { isExpired } from "./keyExpiry";

interface Props {
  apiKey: Schemas["ApiKey"];
  /** All the project's keys. */
  keys: Schemas["ApiKey"][];
  loading: boolean;
  onConfirm: () => void;
}

export function Revoke({ apiKey, keys, loading, onConfirm }: Props) {
  const identity = useIdentity().data;
  const isInUse = keyInUse(identity)?.id === apiKey.id;
  const admins = keys.filter((key) => key.role === "admin" && !key.revoked_time && !isExpired(key));
  const otherAdmins = admins.filter(({ id }) => id !== apiKey.id).map(({ name }) => `“${name}”`);
  // A person who is here is an admin, and stays one.
  const isLastAdmin = apiKey.role === "admin" && otherAdmins.length === 0 && !identity?.person;

  const warning = (
    <Stack gap="xs">
      <Text>Whoever uses “{apiKey.name}” loses access at once.</Text>
      {isInUse && <Text fw={600}>You are signed in with it, and will be signed out.</Text>}
      {isInUse && !isLastAdmin && <Text>To get back in you need another admin key: {otherAdmins.join(", ")}.</Text>}
      {isLastAdmin && (
        <>
          <Text>
            <b>It is the last admin key.</b> The server will still ask everyone to sign in, and only an admin’s account
            can then make a key or change a setting here. Make another first. Or, to get back in, run this on the
            server’s machine:
          </Text>
          <Snippet wraps>{`tellwhy keys create --role admin --project ${identity?.project} --data DIR`}</Snippet>
        </>
      )}
    </Stack>
  );
  return (
    <Confirm label="Revoke" warning={warning} width={isLastAdmin ? 560 : 300} loading={loading} onConfirm={onConfirm} />
  );
}
