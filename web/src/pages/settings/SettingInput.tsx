import { Select, TagsInput, TextInput, type InputWrapperProps } from "@mantine/core";
import type { Setting } from "./setting";

interface Props {
  setting: Setting;
  /** Of a number that is edited, the text that was typed. */
  value: unknown;
  isEdited: boolean;
  problem?: string;
  onChange: (value: unknown) => void;
}

/** With the description last, the boxes of a row stay level. */
const ORDER: InputWrapperProps["inputWrapperOrder"] = ["label", "input", "error", "description"];

export function SettingInput({ setting: { label, about, input }, value, isEdited, problem, onChange }: Props) {
  const common = { label, description: about, error: problem, inputWrapperOrder: ORDER };
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  switch (input) {
    // A box for numbers would drop or convert the characters that it does not like.
    case "number":
    case "count":
    case "text":
      return <TextInput {...common} value={text} onChange={({ target }) => onChange(target.value)} />;
    case "list":
      return <TagsInput {...common} splitChars={[]} value={value as string[] | undefined} onChange={onChange} />;
    case "secret":
      return (
        <TextInput
          {...common}
          type="password"
          autoComplete="new-password"
          placeholder={text ? "Set, and never shown" : "Not set"}
          value={isEdited ? text : ""}
          onChange={({ target }) => onChange(target.value)}
        />
      );
    default:
      return (
        <Select
          {...common}
          data={Object.keys(input)}
          value={Object.keys(input).find((choice) => input[choice] === value)}
          onChange={(choice) => choice && onChange(input[choice])}
        />
      );
  }
}
