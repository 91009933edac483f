import { Button, Code, FileInput, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { client, dataOf, type Schemas } from "@/api/client";
import { Dialog } from "@/ui/Dialog";
import { Outcome } from "@/ui/Outcome";
import { DatasetName } from "./DatasetName";
import { refreshDatasets } from "./queries";
import { SplitInput } from "./SplitInput";

interface Props {
  /** Without one, the dialog asks for it. */
  dataset?: string;
  onDone: (edited: Schemas["DatasetEdited"]) => void;
}

export function UploadFile({ dataset, onDone }: Props) {
  const [isOpen, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant={dataset ? "default" : "filled"} size="xs" leftSection={<Upload />} onClick={open}>
        Upload a file
      </Button>
      <Dialog opened={isOpen} onClose={close} size="md" title="Add the items of a file">
        <Form
          dataset={dataset}
          onDone={(edited) => {
            close();
            onDone(edited);
          }}
        />
      </Dialog>
    </>
  );
}

/** The bytes go as they are, since the server tells the format and the encoding. */
async function upload(name: string, split: string | undefined, file: File) {
  const reply = await client.POST("/api/v1/datasets/{name}/file", {
    params: { path: { name }, query: { split } },
    headers: { "Content-Type": "application/octet-stream" },
    body: "",
    bodySerializer: () => file,
  });
  return dataOf(reply);
}

function Form({ dataset, onDone }: Props) {
  const [name, setName] = useState(dataset ?? "");
  const [split, setSplit] = useState("");
  const [file, setFile] = useState<File | null>(null);
  const send = useMutation({
    mutationFn: (file: File) => upload(name.trim(), split.trim() || undefined, file),
    onSuccess: refreshDatasets,
  });

  function choose(file: File | null) {
    setFile(file);
    if (file && !name) setName(file.name.replace(/\.\w+$/, ""));
    send.reset();
  }

  return (
    <Stack gap="sm">
      <Text>
        CSV, JSON lines or a JSON array. Each row has an <Code>input</Code>, and perhaps <Code>expected</Code>,{" "}
        <Code>id</Code>, <Code>split</Code>, <Code>images</Code> and <Code>metadata</Code>. Any other column becomes a
        variable of the prompt.
      </Text>
      <FileInput label="File" placeholder="Choose a file" required value={file} onChange={choose} />
      {dataset === undefined && <DatasetName value={name} onChange={setName} />}
      <SplitInput dataset={name} description="For the rows that name none" value={split} onChange={setSplit} />
      {send.error && <Outcome of={send} />}
      <Button
        size="xs"
        ml="auto"
        disabled={!file || !name.trim()}
        loading={send.isPending}
        onClick={() => file && send.mutate(file, { onSuccess: onDone })}
      >
        Upload
      </Button>
    </Stack>
  );
}
