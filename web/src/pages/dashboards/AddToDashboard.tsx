import { Autocomplete, Button, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { useDashboards, useMayCurate } from "@/api/hooks";
import { FormDialog } from "@/pages/prompts/FormDialog";
import { blank, useSave, type Chart } from "./saving";
import { ShapeSelect } from "./ShapeSelect";

export function AddToDashboard({ chart }: { chart: Chart }) {
  const [isOpen, dialog] = useDisclosure();
  if (!useMayCurate()) return null;
  return (
    <>
      <Button variant="default" size="xs" onClick={dialog.open}>
        Add to a dashboard
      </Button>
      {isOpen && <Form start={chart} onClose={dialog.close} />}
    </>
  );
}

function Form({ start, onClose }: { start: Chart; onClose: () => void }) {
  const navigate = useNavigate();
  const dashboards = useDashboards().data?.dashboards;
  const [typed, setTyped] = useState("");
  const [chart, setChart] = useState(start);
  const save = useSave();
  const name = typed.trim();
  const existing = dashboards?.find((dashboard) => dashboard.name === name);

  function submit() {
    const dashboard = { ...blank(name), ...existing };
    const onSuccess = () => void navigate({ to: "/dashboards/$name", params: { name } });
    save.mutate({ ...dashboard, charts: [...dashboard.charts, chart] }, { onSuccess });
  }

  const note = existing
    ? existing.for_tenants && "Tenants’ keys can open it, and so can read this query."
    : name && "It will be made.";
  return (
    <FormDialog
      title="Add to a dashboard"
      about="There, the query’s tables hold only the traces in the dashboard’s range and filter."
      action="Add"
      isReady={!!name && !!dashboards}
      change={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Title"
        value={chart.title ?? ""}
        onChange={({ target }) => setChart({ ...chart, title: target.value })}
      />
      <Autocomplete
        label="Dashboard"
        placeholder="Choose one, or name a new one"
        description={note}
        inputWrapperOrder={["label", "input", "description"]}
        data={dashboards?.map(({ name = "" }) => name)}
        value={typed}
        onChange={setTyped}
      />
      <ShapeSelect value={chart.shape} onChange={(shape) => setChart({ ...chart, shape })} />
    </FormDialog>
  );
}
