import { Button, Group, Select, Text, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ClipboardCheck } from "lucide-react";
import { useState } from "react";
import { onAccessChange } from "@/api/access";
import type { Schemas } from "@/api/client";
import { createStore } from "@/lib/store";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { FillForm, type Source } from "./FillForm";
import { useMayReview, useQueues } from "./queries";
import { QueueForm } from "./QueueForm";

/** People add one trace after another to the same queue. */
const lastQueue = createStore("");
onAccessChange(() => lastQueue.set(""));

/** The button, and its dialog. Whoever may not review is shown neither. */
export function AddToQueue({ source, ...button }: { source: Source } & ButtonProps) {
  const [isOpen, { open, close }] = useDisclosure();
  if (!useMayReview()) return null;
  return (
    <>
      <Button variant="default" size="xs" leftSection={<ClipboardCheck />} onClick={open} {...button}>
        Add to queue
      </Button>
      <Dialog opened={isOpen} onClose={close} title="Add to a review queue">
        <Choose source={source} onClose={close} />
      </Dialog>
    </>
  );
}

function Choose({ source, onClose }: { source: Source; onClose: () => void }) {
  const query = useQueues();
  const chosen = lastQueue.useValue();
  const [isMaking, setMaking] = useState(false);
  const isForPairs = !!source.experiments;
  const fits = ({ settings }: Schemas["Queue"]) => isForPairs || !!settings.form?.length;

  function choose({ name }: Schemas["Queue"]) {
    lastQueue.set(name);
    setMaking(false);
  }

  if (isMaking) return <QueueForm isForPairs={isForPairs} onSaved={choose} onCancel={() => setMaking(false)} />;
  return (
    <Loaded query={query}>
      {({ queues }) => {
        const names = queues.filter(fits).map(({ name }) => name);
        const name = names.includes(chosen) ? chosen : undefined;
        return (
          <FillForm name={name} source={source} onClose={onClose}>
            <Text c="dimmed" style={{ overflowWrap: "anywhere" }}>
              {describe(source)}
            </Text>
            <Group gap={8} align="end">
              <Select
                flex={1}
                label="Queue"
                placeholder={names.length > 0 ? "Choose one" : "Make one first"}
                disabled={names.length === 0}
                data={names}
                value={name ?? null}
                onChange={(name) => lastQueue.set(name ?? "")}
              />
              <Button variant="default" onClick={() => setMaking(true)}>
                New queue
              </Button>
            </Group>
          </FillForm>
        );
      }}
    </Loaded>
  );
}

function describe({ where, search, traces, alert, experiments }: Source) {
  if (experiments)
    return "Reviewers get the two answers to each item in random order, with no names, and say which is better.";
  if (traces) return "This trace becomes an item.";
  if (alert) return "Each of the alert’s latest traces becomes an item.";
  const filters = [...(where ?? []), ...(search ? [`the text “${search}”`] : [])];
  return `Each of the latest traces${filters.length > 0 ? ` with ${filters.join(" and ")}` : ""} becomes an item.`;
}
