import { Button } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { SaveVersion } from "./SaveVersion";

/** Makes a kept prompt of a template that was only seen in traces. */
export function Adopt({ name, version }: { name: string; version: Schemas["TemplateVersion"] }) {
  const [isOpen, setOpen] = useState(false);
  const navigate = useNavigate();
  return (
    <>
      <Button variant="light" size="xs" onClick={() => setOpen(true)}>
        Adopt
      </Button>
      {isOpen && (
        <SaveVersion
          title="Adopt this template"
          about="Its example’s messages, model, parameters and tools are kept, with a variable for each slot. A value that was the same in every trace stays in the text."
          name={name}
          source={{ trace_id: version.example_trace_id, span_id: version.example_span_id }}
          onSaved={({ name }) => void navigate({ to: "/prompts/$name", params: { name } })}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
