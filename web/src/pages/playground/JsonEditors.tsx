import { Group, Textarea } from "@mantine/core";
import { SOURCES } from "@/charts/colors";
import { count } from "@/lib/format";
import { Fold } from "@/ui/Fold";
import { AddButton } from "./AddButton";
import { parsed, pretty } from "./values";
import { formatProblem, toolsProblem } from "./variant";

const NEW_TOOL = {
  type: "function",
  function: { name: "new_tool", description: "", parameters: { type: "object", properties: {} } },
};

const FORMATS = {
  "Any JSON": { type: "json_object" },
  "A JSON schema": {
    type: "json_schema",
    json_schema: { name: "answer", schema: { type: "object", properties: { answer: { type: "string" } } } },
  },
};

interface Props {
  text: string;
  onChange: (text: string) => void;
}

export function ToolsEditor({ text, onChange }: Props) {
  const tools = text.trim() ? parsed(text) : [];
  const isList = Array.isArray(tools);
  return (
    <Fold title="Tools" color={SOURCES.tool_schema.color} aside={isList && count(tools.length)} startsOpen={false}>
      <JsonBox label="Tools" placeholder="None" text={text} problem={toolsProblem(text)} onChange={onChange} />
      {isList && (
        <AddButton onClick={() => onChange(pretty([...(tools as unknown[]), NEW_TOOL]))}>Add a tool</AddButton>
      )}
    </Fold>
  );
}

export function FormatEditor({ text, onChange }: Props) {
  return (
    <Fold title="Response format" color={SOURCES.answer.color} aside={text.trim() ? "set" : "text"} startsOpen={false}>
      <JsonBox
        label="Response format"
        placeholder="Text"
        text={text}
        problem={formatProblem(text)}
        onChange={onChange}
      />
      {!text.trim() && (
        <Group gap={4}>
          {Object.entries(FORMATS).map(([name, format]) => (
            <AddButton key={name} onClick={() => onChange(pretty(format))}>
              {name}
            </AddButton>
          ))}
        </Group>
      )}
    </Fold>
  );
}

function JsonBox({
  label,
  placeholder,
  text,
  problem,
  onChange,
}: Props & { label: string; placeholder: string; problem?: string }) {
  return (
    <Textarea
      size="xs"
      autosize
      maxRows={20}
      aria-label={label}
      placeholder={placeholder}
      spellCheck={false}
      classNames={{ input: "mono" }}
      value={text}
      error={problem}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
