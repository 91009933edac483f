import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link, useNavigate } from "@tanstack/react-router";
import { ClipboardCheck, Plus } from "lucide-react";
import type { Schemas } from "@/api/client";
import { count } from "@/lib/format";
import { DataTable, type Column } from "@/ui/DataTable";
import { Dialog } from "@/ui/Dialog";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { useMayReview, useQueues } from "./queries";
import { QueueForm } from "./QueueForm";
import { QueueProgress } from "./QueueProgress";

const COLUMNS: Column<Schemas["Queue"]>[] = [
  {
    title: "Queue",
    wraps: true,
    cell: ({ name, is_random }) => (
      <>
        <Link to="/reviews/$name" params={{ name }}>
          {name}
        </Link>{" "}
        {is_random && <Tag>random sample</Tag>}
      </>
    ),
  },
  {
    title: "Scores",
    minor: true,
    wraps: true,
    cell: ({ settings }) => settings.form?.map(({ name }) => name).join(", "),
  },
  { title: "Progress", minor: true, width: "28%", cell: ({ progress }) => <QueueProgress progress={progress} /> },
  { title: "Left for you", numeric: true, cell: ({ progress }) => count(progress.left_for_you) },
];

const START: Column<Schemas["Queue"]> = {
  title: "Start",
  numeric: true,
  cell: ({ name, progress }) =>
    progress.left_for_you > 0 && (
      <LinkButton to="/reviews/$name/review" params={{ name }} size="compact-xs" aria-label={`Review ${name}`}>
        Review
      </LinkButton>
    ),
};

export function Queues() {
  const navigate = useNavigate();
  const mayReview = useMayReview();
  const [isOpen, { open, close }] = useDisclosure();
  const actions = mayReview && (
    <Button size="xs" leftSection={<Plus />} onClick={open}>
      New queue
    </Button>
  );

  return (
    <Page title="Reviews" about="People label answers, and their labels check the judge" actions={actions}>
      <Panel flush>
        <Loaded query={useQueues()}>
          {({ queues }) => (
            <DataTable
              label="Queues"
              rows={queues}
              columns={mayReview ? [...COLUMNS, START] : COLUMNS}
              empty={
                <Empty icon={ClipboardCheck} title="No queues yet">
                  A queue holds answers for people to score. Fill it with a random sample, or choose <b>Add to queue</b>{" "}
                  on traces, an alert or a comparison of experiments.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
      <Dialog opened={isOpen} onClose={close} title="New queue">
        <QueueForm onCancel={close} onSaved={({ name }) => void navigate({ to: "/reviews/$name", params: { name } })} />
      </Dialog>
    </Page>
  );
}
