import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import type { Pair } from "@/filters/Cohorts";
import { count, money, roughly } from "@/lib/format";
import { readAmount } from "@/lib/numbers";
import { Outcome } from "@/ui/Outcome";
import { Stat, Stats } from "@/ui/Stats";
import { WithCode } from "@/ui/WithCode";
import { showProof } from "./useProof";

interface Props {
  subject: Pair & { score?: string };
  estimate: Schemas["ProofEstimate"];
  onStart: (id: string) => void;
}

/** The estimate, the limits and the yes. It is no form, so that Enter in a box spends nothing. */
export function Start({ subject, estimate, onStart }: Props) {
  const [typed, setTyped] = useState({ calls: "", dollars: "" });
  const calls = readAmount(typed.calls, "count");
  const dollars = readAmount(typed.dollars, "number");
  const start = api.useMutation("post", "/api/v1/prove", {
    async onSuccess(proof) {
      await showProof(proof);
      if (proof.id) onStart(proof.id);
    },
  });
  const body = { ...subject, max_calls: calls.value, budget_usd: dollars.value, yes: true };

  return (
    <Stack gap="sm">
      <Stats>
        <Stat label="Calls, about">{count(estimate.calls)}</Stat>
        <Stat label="Cost, about" note={estimate.cost_usd == null && "A model has no price"}>
          {estimate.cost_usd == null ? "unknown" : money(estimate.cost_usd)}
        </Stat>
        <Stat label="Time, about">{roughly(estimate.seconds)}</Stat>
      </Stats>
      <div className="columns" style={{ "--column": "12rem" }}>
        <TextInput
          label="Stop at, in calls"
          placeholder={String(estimate.max_calls)}
          value={typed.calls}
          error={calls.problem}
          onChange={({ target }) => setTyped({ ...typed, calls: target.value })}
        />
        <TextInput
          label="Stop at, in dollars"
          placeholder={estimate.budget_usd == null ? "The day’s budget" : money(estimate.budget_usd).slice(1)}
          value={typed.dollars}
          error={dollars.problem}
          onChange={({ target }) => setTyped({ ...typed, dollars: target.value })}
        />
      </div>
      {start.error && <Outcome of={start} />}
      {/* Something changed since the plan was made. */}
      {start.data && !start.data.id && (
        <Text role="status" c="var(--warn)">
          It was not started. <WithCode text={start.data.summary.join(" ")} />
        </Text>
      )}
      <Group justify="end">
        <Button
          size="xs"
          disabled={!!(calls.problem ?? dollars.problem)}
          loading={start.isPending}
          onClick={() => start.mutate({ body })}
        >
          Yes, prove it
        </Button>
      </Group>
    </Stack>
  );
}
