import { ActionIcon, Checkbox, FileButton, Group, Stack, Textarea } from "@mantine/core";
import { X } from "lucide-react";
import { plural } from "@/lib/format";
import { AddToDataset } from "@/pages/datasets/AddToDataset";
import { Image } from "@/pages/prompts/Image";
import { Fold } from "@/ui/Fold";
import { AddButton } from "./AddButton";
import { isBroken, itemOf, type Input, type Value } from "./input";
import { MessagesEditor } from "./MessagesEditor";

interface Props {
  input: Input;
  /** Those that any variant reads. Undefined until they are known. */
  variables?: string[];
  /** The trace that the input came from. */
  traceId?: string;
  onValue: (name: string, value: Value) => void;
  onChange: (changes: Partial<Input>) => void;
}

/** A box for each variable, the images and the expected answer. */
export function InputEditor({ input, variables, traceId, onValue, onChange }: Props) {
  const { values, expected, images } = input;
  function addImage(file: File | null) {
    if (!file) return;
    const reader = new FileReader();
    reader.onload = () => onChange({ images: [...images, reader.result as string] });
    reader.readAsDataURL(file);
  }

  return (
    <>
      {[...values].map(([name, value]) => (
        <ValueEditor
          key={name}
          name={name}
          value={value}
          isUnread={variables?.includes(name) === false}
          onChange={(changed) => onValue(name, changed)}
        />
      ))}
      {images.map((url, index) => (
        <Group key={index} gap={4} wrap="nowrap" align="start">
          <div>
            <Image url={url} />
          </div>
          <ActionIcon
            size={24}
            aria-label={`Remove image ${index + 1}`}
            onClick={() => onChange({ images: images.toSpliced(index, 1) })}
          >
            <X />
          </ActionIcon>
        </Group>
      ))}
      {/* With a new key it takes the same file again. */}
      <FileButton key={images.length} accept="image/*" onChange={addImage}>
        {({ onClick }) => <AddButton onClick={onClick}>Add an image</AddButton>}
      </FileButton>
      <Textarea
        size="xs"
        autosize
        maxRows={6}
        label="Expected answer"
        placeholder="For the scores that need one"
        value={expected}
        onChange={({ target }) => onChange({ expected: target.value })}
      />
      {![...values.values()].some(isBroken) && (
        <AddToDataset style={{ alignSelf: "start" }} source={{ items: [{ ...itemOf(input), trace_id: traceId }] }} />
      )}
    </>
  );
}

/** A longer history starts folded. */
const MOST_OPEN = 6;

interface ValueProps {
  name: string;
  value: Value;
  isUnread: boolean;
  onChange: (value: Value) => void;
}

function ValueEditor({ name, value, isUnread, onChange }: ValueProps) {
  if (value.kind === "messages") {
    return (
      <div role="group" aria-label={name}>
        <Fold
          title={name}
          aside={plural(value.messages.length, "message")}
          startsOpen={value.messages.length <= MOST_OPEN}
        >
          <MessagesEditor messages={value.messages} onChange={(messages) => onChange({ ...value, messages })} />
        </Fold>
      </div>
    );
  }
  const isJson = value.kind === "json";
  return (
    <Stack gap={4}>
      <Group gap={8} justify="space-between" wrap="nowrap">
        <b className="mono clip">{name}</b>
        {isUnread && (
          <small className="muted" style={{ flex: 1 }}>
            Not in the prompt. A judge may read it
          </small>
        )}
        <Checkbox
          size="xs"
          label="JSON"
          aria-label={`${name} is JSON`}
          checked={isJson}
          onChange={() => onChange({ ...value, kind: isJson ? "text" : "json" })}
        />
      </Group>
      <Textarea
        size="xs"
        autosize
        maxRows={6}
        aria-label={name}
        spellCheck={!isJson}
        classNames={{ input: isJson ? "mono" : undefined }}
        value={value.text}
        error={isBroken(value) && "This is not JSON"}
        onChange={({ target }) => onChange({ ...value, text: target.value })}
      />
    </Stack>
  );
}
