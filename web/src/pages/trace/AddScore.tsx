import { Button, Group, Kbd, Stack, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { api } from "@/api/client";
import { beginsAsNumber, numberProblem } from "@/lib/numbers";
import { Outcome } from "@/ui/Outcome";
import { refreshScores, subjectOf, type Scored } from "./scored";

/** The name is kept from one trace or session to the next, for labelling many in a row. */
const NAME_KEYS = { trace: "tellwhy-score-name", session: "tellwhy-session-score-name" };

interface Props {
  scored: Scored;
  hasHotkey: boolean;
  children: ReactNode;
}

/** Adds a person's score: S, a value, Enter. Its button stands beside `children`. */
export function AddScore({ scored, hasHotkey, children }: Props) {
  const nameKey = NAME_KEYS[scored.kind];
  const [isOpen, setOpen] = useState(false);
  const [problem, setProblem] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  useHotkeys(hasHotkey ? [["s", () => setOpen(true)]] : []);

  function close() {
    setOpen(false);
    setProblem(undefined);
    button.current?.focus();
  }

  const add = api.useMutation("post", "/api/v1/scores", {
    async onSuccess() {
      await refreshScores(scored);
      close();
    },
  });

  function submit(form: HTMLFormElement) {
    const { name = "", value = "", reason } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    const isNumber = beginsAsNumber(value);
    const problem = isNumber ? numberProblem(value) : undefined;
    setProblem(problem);
    if (problem) return;
    localStorage.setItem(nameKey, name);
    const verdict = isNumber ? { value: Number(value) } : { label: value };
    add.mutate({ body: { ...subjectOf(scored), source: "human", name, reason: reason || undefined, ...verdict } });
  }

  // Escape closes the form, and not the drawer around it.
  const field = {
    size: "xs",
    autoComplete: "off",
    "data-mantine-stop-propagation": true,
    onKeyDown: (event: KeyboardEvent) => event.key === "Escape" && close(),
  } as const;

  return (
    <>
      <Group justify="space-between">
        {children}
        <Button
          ref={button}
          variant="default"
          size="xs"
          rightSection={<Kbd size="xs">S</Kbd>}
          onClick={() => setOpen(true)}
        >
          Add a score
        </Button>
      </Group>
      {isOpen && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            submit(event.currentTarget);
          }}
        >
          <Stack gap={6} p={10} bdrs={8} bg="var(--raised)">
            <Group gap={6} align="start" grow>
              <TextInput
                {...field}
                name="name"
                label="Name"
                required
                defaultValue={localStorage.getItem(nameKey) ?? "quality"}
              />
              <TextInput
                {...field}
                name="value"
                label="Value"
                required
                pattern=".*\S.*"
                placeholder="0 to 1, or a label"
                autoFocus
                error={problem}
                onChange={() => setProblem(undefined)}
              />
            </Group>
            <Group gap={6} align="end">
              <TextInput {...field} name="reason" label="Reason" flex={1} />
              <Button type="submit" size="xs" loading={add.isPending}>
                Save
              </Button>
            </Group>
            {add.error && <Outcome of={add} />}
          </Stack>
        </form>
      )}
    </>
  );
}
