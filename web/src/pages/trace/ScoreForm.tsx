import { Button, Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState, type KeyboardEvent } from "react";
import { client, dataOf } from "@/api/client";
import { useScores } from "@/api/hooks";
import { beginsAsNumber, numberProblem } from "@/lib/numbers";
import { Outcome } from "@/ui/Outcome";
import { nameOf, scalesOf } from "./scales";
import { refreshScores, subjectOf, type Scored } from "./scored";

/** The name is kept from one trace or session to the next, for labelling many in a row. */
const NAME_KEYS = { trace: "tellwhy-score-name", session: "tellwhy-session-score-name" };

/** A person's score: a number on its name's scale, or a label. */
export function ScoreForm({ scored, onClose }: { scored: Scored; onClose: () => void }) {
  const nameKey = NAME_KEYS[scored.kind];
  const [typedName, setName] = useState(() => localStorage.getItem(nameKey) ?? "quality");
  const name = typedName.trim();
  // A first rating of 1 looks like a share to the server, so the scale that was chosen is kept too.
  const [chosen, setChosen] = useLocalStorage<{ name: string; scale: string } | undefined>({
    key: `${nameKey}-scale`,
    getInitialValueInEffect: false,
  });
  const [problem, setProblem] = useState<string>();
  const list = useScores(undefined, []);
  const scalesIn = (data: typeof list.data) =>
    scalesOf(data, scored.kind, name, chosen?.name === name ? chosen.scale : undefined);
  const { scale, choices } = scalesIn(list.data);

  async function problemWith(value: string) {
    const problem = numberProblem(value);
    if (problem) return problem;
    // Enter may come before the scales do.
    const { scale, isSure } = scalesIn(
      list.data ?? (await list.refetch({ cancelRefetch: false, throwOnError: true })).data,
    );
    if (scale.low <= Number(value) && Number(value) <= scale.high) return undefined;
    const advice = isSure ? "For another scale, use a new name." : "If you mean another scale, choose it.";
    return `“${value}” is not from ${nameOf(scale)}. ${advice}`;
  }

  const add = useMutation({
    async mutationFn({ value, reason }: { value: string; reason?: string }) {
      const isNumber = beginsAsNumber(value);
      const problem = isNumber ? await problemWith(value) : undefined;
      setProblem(problem);
      if (problem) return;
      localStorage.setItem(nameKey, name);
      const verdict = isNumber ? { value: Number(value) } : { label: value };
      const body = { ...subjectOf(scored), source: "human", name, reason, ...verdict };
      dataOf(await client.POST("/api/v1/scores", { body }));
      await refreshScores(scored);
      onClose();
    },
  });

  // Escape closes the form, and not the drawer around it.
  const field = {
    size: "xs",
    autoComplete: "off",
    "data-mantine-stop-propagation": true,
    onKeyDown: (event: KeyboardEvent) => event.key === "Escape" && onClose(),
  } as const;

  return (
    <form
      onChange={() => setProblem(undefined)}
      onSubmit={(event) => {
        event.preventDefault();
        const { value = "", reason } = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
        add.mutate({ value: value.trim(), reason: reason || undefined });
      }}
    >
      <Stack gap={6} p={10} bdrs={8} bg="var(--raised)">
        <Group gap={6} align="start" grow>
          <TextInput
            {...field}
            label="Name"
            required
            pattern=".*\S.*"
            value={typedName}
            onChange={({ target }) => setName(target.value)}
          />
          <NativeSelect
            {...field}
            label="Scale"
            data={choices.map(nameOf)}
            value={nameOf(scale)}
            onChange={({ target }) => setChosen({ name, scale: target.value })}
          />
        </Group>
        <TextInput
          {...field}
          name="value"
          label="Value"
          required
          pattern=".*\S.*"
          placeholder={list.data && `${nameOf(scale)}, or a label`}
          autoFocus
          error={problem}
        />
        <Group gap={6} align="end">
          <TextInput {...field} name="reason" label="Reason" flex={1} />
          <Button type="submit" size="xs" loading={add.isPending}>
            Save
          </Button>
        </Group>
        {add.error && <Outcome of={add} />}
      </Stack>
    </form>
  );
}
