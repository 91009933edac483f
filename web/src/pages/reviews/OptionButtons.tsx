import { Group } from "@mantine/core";
import { KeyButton } from "./KeyButton";
import type { Option } from "./options";

interface Props<Value> {
  options: Option<Value>[];
  chosen: Value | undefined;
  onChoose: (value: Value) => void;
}

export function OptionButtons<Value extends string>({ options, chosen, onChoose }: Props<Value>) {
  return (
    <Group gap={6}>
      {options.map(({ value, label, keys: [key] }) => (
        <KeyButton
          key={value}
          // A rating's digit is its own key.
          hotkey={key === label ? undefined : key?.toUpperCase()}
          variant={value === chosen ? "filled" : "default"}
          aria-pressed={value === chosen}
          maw="100%"
          onClick={() => onChoose(value)}
        >
          {label}
        </KeyButton>
      ))}
    </Group>
  );
}
