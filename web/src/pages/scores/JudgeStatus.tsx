import { Button, Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { TriangleAlert } from "lucide-react";
import { api, problemOf, read, refresh } from "@/api/client";
import { useIdentity, useIsAdmin } from "@/api/hooks";
import { duration, moment, money, plural } from "@/lib/format";
import { Notice } from "@/ui/Tag";
import { JudgeStored } from "./JudgeStored";

/** Why the judge is failing, if it is, and what an admin can do with it. With no judge it shows nothing. */
export function JudgeStatus({ linksToSettings }: { linksToSettings?: boolean }) {
  const isAdmin = useIsAdmin();
  // The judge is the whole project's, so a key that is bound to a tenant may not ask.
  const enabled = !useIdentity().data?.tenant;
  const health = api.useQuery("get", "/api/v1/judge/health", read({}), { enabled, refetchInterval: 10_000 });
  const { model, failure } = health.data ?? {};
  if (!model || !(failure || isAdmin)) return null;

  return (
    <Stack component="section" aria-label="The judge’s state" gap={8}>
      {failure && (
        <Notice tone="bad" icon={<TriangleAlert />}>
          <b>The judge gives no scores:</b> {failure.cause}. {plural(failure.calls, "call")} to {model} failed since{" "}
          {moment(failure.since)}.{" "}
          {isAdmin && linksToSettings && (
            <Link to="/settings" search={{ tab: "rubrics" }} style={{ textDecoration: "underline" }}>
              Check its settings
            </Link>
          )}
        </Notice>
      )}
      {isAdmin && <Actions key={model} model={model} />}
    </Stack>
  );
}

function Actions({ model }: { model: string }) {
  const test = api.useMutation("post", "/api/v1/judge/test", { onSettled: () => refresh("/api/v1/judge/health") });
  const failure = test.error ? problemOf(test.error).error : test.data?.failure;
  const cost = test.data?.cost_usd ? `, for ${money(test.data.cost_usd)}` : "";
  const success = test.data && `${test.data.model} gave a score in ${duration(test.data.latency_ms)}${cost}.`;

  return (
    <Group gap={8}>
      <Button
        variant="default"
        size="xs"
        title={`Makes one small call to ${model}, with the saved settings`}
        loading={test.isPending}
        onClick={() => test.mutate({})}
      >
        Test the connection
      </Button>
      <JudgeStored onOpen={test.reset} />
      <Text
        role="status"
        flex="1 1 16rem"
        c={failure ? "var(--bad)" : "var(--good)"}
        style={{ overflowWrap: "anywhere" }}
      >
        {failure ? `The test failed: ${failure}` : success}
      </Text>
    </Group>
  );
}
