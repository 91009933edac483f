import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { signOut } from "@/api/session";
import { Outcome } from "@/ui/Outcome";
import { Entrance } from "./Entrance";

/** For someone whom the server knows and lets into no project. */
export function NoAccess({ reason }: { reason: string }) {
  const leaving = useMutation({ mutationFn: signOut });
  return (
    <Entrance title="No access">
      <Text role="alert">{reason}</Text>
      {leaving.error && <Outcome of={leaving} />}
      <Button variant="default" loading={leaving.isPending} onClick={() => leaving.mutate()}>
        Sign out
      </Button>
    </Entrance>
  );
}
