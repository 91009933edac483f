import { CloseButton, Select, TagsInput, TextInput, type InputWrapperProps } from "@mantine/core";
import { textOf, type Setting } from "./setting";

interface Props {
  setting: Setting;
  saved: unknown;
  /** Of a number, the text that was typed. Of a secret that is to be removed, `null`. */
  edit: unknown;
  problem?: string;
  onChange: (value: unknown) => void;
}

/** With the description last, the boxes of a row stay level. */
const ORDER: InputWrapperProps["inputWrapperOrder"] = ["label", "input", "error", "description"];

export function SettingInput({ setting: { label, about, input, unset }, saved, edit, problem, onChange }: Props) {
  const common = { label, description: about, error: problem, inputWrapperOrder: ORDER };
  const value = edit ?? saved;
  switch (input) {
    // A box for numbers would drop or convert the characters that it does not like.
    case "number":
    case "count":
    case "text":
      return (
        <TextInput
          {...common}
          placeholder={unset ?? (input === "text" ? undefined : "The default")}
          value={textOf(value)}
          onChange={({ target }) => onChange(target.value)}
        />
      );
    case "list": {
      const items = (value ?? []) as string[];
      const placeholder = items.length === 0 ? "None" : undefined;
      return <TagsInput {...common} splitChars={[]} placeholder={placeholder} value={items} onChange={onChange} />;
    }
    case "secret": {
      const isKept = !!saved && edit !== null;
      const remove = <CloseButton size="sm" aria-label="Remove the secret" onClick={() => onChange(null)} />;
      return (
        <TextInput
          {...common}
          type="password"
          autoComplete="new-password"
          placeholder={isKept ? "Set, and never shown" : saved ? "Removed when you save" : "Not set"}
          rightSection={isKept && remove}
          value={textOf(edit)}
          onChange={({ target }) => onChange(target.value)}
        />
      );
    }
    default:
      return (
        <Select
          {...common}
          data={Object.keys(input)}
          value={Object.keys(input).find((choice) => input[choice] === value) ?? null}
          onChange={(choice) => choice && onChange(input[choice])}
        />
      );
  }
}
