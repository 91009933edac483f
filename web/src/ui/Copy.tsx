import { ActionIcon } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy as CopyIcon, X } from "lucide-react";

export function Copy({ text, label = "Copy" }: { text: string; label?: string }) {
  const { copy, copied, error } = useClipboard();
  const title = error ? "The browser allows copying only over HTTPS or on localhost" : copied ? "Copied" : label;
  return (
    <ActionIcon size={24} aria-label={title} title={title} onClick={() => copy(text)}>
      {error ? <X color="var(--bad)" /> : copied ? <Check color="var(--good)" /> : <CopyIcon />}
    </ActionIcon>
  );
}
