import { Button, CloseButton, FileButton, Group, Stack, Text, TextInput } from "@mantine/core";
import { ImagePlus } from "lucide-react";
import { useRef, useState } from "react";
import { shortened } from "@/lib/format";

interface Props {
  /** Addresses or data URLs. */
  images: string[];
  /** Without this they are only shown. */
  onChange?: (images: string[]) => void;
}

function dataUrlOf(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** An item's images. One that is given by its address is named, and never loaded. */
export function Images({ images, onChange }: Props) {
  if (images.length === 0 && !onChange) return null;
  return (
    <Stack role="group" aria-label="Images" gap={6}>
      {onChange && <NewImages onAdd={(added) => onChange([...images, ...added])} />}
      <Group gap={8} align="start">
        {images.map((image, index) => (
          <Group key={index} gap={2} align="start" wrap="nowrap" maw="100%">
            {image.startsWith("data:image/") ? (
              <img src={image} alt={`Image ${index + 1}`} style={{ maxHeight: 96, maxWidth: 200, borderRadius: 6 }} />
            ) : (
              <Text className="mono" c="dimmed" fz="xs" style={{ overflowWrap: "anywhere" }}>
                {shortened(image, 200)}
              </Text>
            )}
            {onChange && (
              <CloseButton
                size="sm"
                aria-label={`Remove image ${index + 1}`}
                onClick={() => onChange(images.toSpliced(index, 1))}
              />
            )}
          </Group>
        ))}
      </Group>
    </Stack>
  );
}

function NewImages({ onAdd }: { onAdd: (images: string[]) => void }) {
  const [address, setAddress] = useState("");
  const [problem, setProblem] = useState<string>();
  const reset = useRef<() => void>(null);

  function addAddress() {
    if (address.trim()) onAdd([address.trim()]);
    setAddress("");
  }

  function addFiles(files: File[]) {
    setProblem(undefined);
    Promise.all(files.map(dataUrlOf)).then(onAdd, (error: Error) => setProblem(error.message));
    // The browser reports no change if the same file is chosen again.
    reset.current?.();
  }

  return (
    <Group gap={8} align="end" wrap="nowrap">
      <TextInput
        flex={1}
        label="Images"
        placeholder="An image’s address"
        value={address}
        error={problem}
        onChange={({ target }) => setAddress(target.value)}
        onKeyDown={({ key }) => key === "Enter" && addAddress()}
        onBlur={addAddress}
      />
      <FileButton multiple accept="image/*" resetRef={reset} onChange={addFiles}>
        {(props) => (
          <Button variant="default" leftSection={<ImagePlus />} {...props}>
            From a file
          </Button>
        )}
      </FileButton>
    </Group>
  );
}
