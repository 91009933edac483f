import { Button, Modal } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FlaskConical } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Plan } from "./Plan";
import { useProof } from "./useProof";
import { isUnderWay } from "./words";

interface Props {
  diagnosis: Schemas["Diagnosis"];
  score?: string;
  /** The id of the proof that is on the page. */
  shown?: string | null;
  onStart: (id: string) => void;
}

/** The button, and the dialog that asks for a yes. */
export function Prove({ diagnosis, score, shown, onStart }: Props) {
  const [isOpen, { open, close }] = useDisclosure();
  const isRunning = isUnderWay(useProof(shown).data);
  const isNextStep = !shown && diagnosis.verdict === "regressed";
  return (
    <>
      <Button
        variant={isNextStep ? "filled" : "default"}
        size="xs"
        leftSection={<FlaskConical />}
        disabled={isRunning}
        onClick={open}
      >
        {shown ? "Prove again" : "Prove"}
      </Button>
      <Modal
        opened={isOpen}
        onClose={close}
        size="lg"
        title={<b>Prove it by replay</b>}
        closeButtonProps={{ "aria-label": "Close" }}
        transitionProps={{ exitDuration: 0 }}
      >
        <Plan
          diagnosis={diagnosis}
          score={score}
          onStart={(id) => {
            close();
            onStart(id);
          }}
        />
      </Modal>
    </>
  );
}
