import { Button, Group, Kbd } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useRef, useState, type ReactNode } from "react";
import type { Scored } from "./scored";
import { ScoreForm } from "./ScoreForm";

interface Props {
  scored: Scored;
  hasHotkey: boolean;
  children: ReactNode;
}

/** Adds a person's score: S, a value, Enter. Its button stands beside `children`. */
export function AddScore({ scored, hasHotkey, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  useHotkeys(hasHotkey ? [["s", () => setOpen(true)]] : []);

  function close() {
    setOpen(false);
    button.current?.focus();
  }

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
      {isOpen && <ScoreForm scored={scored} onClose={close} />}
    </>
  );
}
