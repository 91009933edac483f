import { ActionIcon, Autocomplete, Group, TextInput } from "@mantine/core";
import { X } from "lucide-react";
import { AddButton } from "./AddButton";
import { parameterProblem, type Parameter } from "./variant";

/** Only suggestions. The server knows them all, and names the nearest to one that it does not know. */
const COMMON = ["temperature", "max_tokens", "top_p", "seed", "stop", "reasoning_effort", "tool_choice"];

interface Props {
  parameters: Parameter[];
  onChange: (parameters: Parameter[]) => void;
}

export function ParametersEditor({ parameters, onChange }: Props) {
  const unused = COMMON.filter((common) => !parameters.some(({ name }) => name === common));
  return (
    <>
      {parameters.map((parameter, index) => (
        <Group key={index} gap={4} wrap="nowrap" align="start">
          <Autocomplete
            size="xs"
            flex={1}
            aria-label={`Parameter ${index + 1}`}
            placeholder="Name"
            spellCheck={false}
            data={unused}
            value={parameter.name}
            onChange={(name) => onChange(parameters.with(index, { ...parameter, name }))}
          />
          <TextInput
            size="xs"
            flex={1}
            aria-label={`Value of parameter ${index + 1}`}
            placeholder="Value"
            spellCheck={false}
            value={parameter.value}
            error={parameter.value && parameterProblem(parameter, parameters)}
            onChange={({ target }) => onChange(parameters.with(index, { ...parameter, value: target.value }))}
          />
          <ActionIcon
            aria-label={`Remove parameter ${index + 1}`}
            onClick={() => onChange(parameters.toSpliced(index, 1))}
          >
            <X />
          </ActionIcon>
        </Group>
      ))}
      <AddButton onClick={() => onChange([...parameters, { name: "", value: "" }])}>Add a parameter</AddButton>
    </>
  );
}
