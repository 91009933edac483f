import { Button, Group, Stack, TextInput } from "@mantine/core";
import { useState, type FormEvent, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { readAmount } from "@/lib/numbers";
import { Outcome } from "@/ui/Outcome";
import { Filled } from "./Filled";
import { useFillQueue } from "./queries";

export type Source = Omit<Schemas["QueueFill"], "limit">;

interface Props {
  /** The queue's, once one is chosen. */
  name: string | undefined;
  source: Source;
  onClose: () => void;
  /** The boxes that choose the queue or the source. */
  children: ReactNode;
}

export function FillForm({ name, source, onClose, children }: Props) {
  const [typedLimit, setTypedLimit] = useState("");
  const limit = readAmount(typedLimit, "count");
  const fill = useFillQueue();

  function submit(event: FormEvent) {
    event.preventDefault();
    if (name) fill.mutate({ params: { path: { name } }, body: { ...source, limit: limit.value } });
  }

  if (fill.data) return <Filled name={fill.variables.params.path.name} filled={fill.data} onClose={onClose} />;
  return (
    <form onSubmit={submit}>
      <Stack gap="sm">
        {children}
        {!source.traces && (
          <TextInput
            label="Items, at most"
            placeholder="100"
            inputMode="numeric"
            value={typedLimit}
            error={limit.problem}
            onChange={({ target }) => setTypedLimit(target.value)}
          />
        )}
        {!!fill.error && <Outcome of={fill} />}
        <Group justify="end">
          <Button type="submit" size="xs" disabled={!name || !!limit.problem} loading={fill.isPending}>
            Add
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
