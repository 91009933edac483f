import { Group, Kbd, Stack, Text, Textarea } from "@mantine/core";
import { useRef, type KeyboardEvent, type RefObject } from "react";
import { flushSync } from "react-dom";
import type { Schemas } from "@/api/client";
import type { Answers } from "./answers";
import { CorrectionDataset } from "./CorrectionDataset";
import { KeyButton } from "./KeyButton";
import styles from "./Review.module.css";
import { useKeys } from "./useKeys";

interface Props {
  item: Schemas["ReviewItem"];
  answers: Answers;
  /** The queue's. */
  dataset: string | null | undefined;
  onChange: (changes: Partial<Answers>) => void;
  onLeave: () => void;
}

/** What a reviewer writes: a corrected answer, and a note. */
export function Remarks({ item, answers: { correction, note, dataset }, dataset: fallback, onChange, onLeave }: Props) {
  const correctionBox = useRef<HTMLTextAreaElement>(null);
  const noteBox = useRef<HTMLTextAreaElement>(null);

  /** The box must have the focus before the next key comes, or that key would be taken for an answer. */
  function open(box: RefObject<HTMLTextAreaElement | null>, changes: Partial<Answers>) {
    flushSync(() => onChange(changes));
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }
  const correct = () => open(correctionBox, { correction: correction ?? item.answers[0] ?? "" });
  const addNote = () => open(noteBox, { note: note ?? "" });
  useKeys({ c: correct, m: addNote });

  const leaveOnEscape = ({ key, nativeEvent }: KeyboardEvent) =>
    key === "Escape" && !nativeEvent.isComposing && onLeave();

  return (
    <Stack gap={8} onKeyDown={leaveOnEscape}>
      <Group gap={6}>
        <KeyButton hotkey="C" onClick={correct}>
          Correct the answer
        </KeyButton>
        <KeyButton hotkey="M" onClick={addNote}>
          Add a note
        </KeyButton>
      </Group>
      {correction !== undefined && (
        <>
          <Textarea
            ref={correctionBox}
            label="What the answer should have been"
            autosize
            minRows={3}
            maxRows={12}
            value={correction}
            onChange={({ target }) => onChange({ correction: target.value })}
          />
          <CorrectionDataset
            label="Dataset"
            fallback={fallback}
            value={dataset ?? ""}
            onChange={(dataset) => onChange({ dataset })}
          />
        </>
      )}
      {note !== undefined && (
        <Textarea
          ref={noteBox}
          label="Note"
          autosize
          minRows={2}
          maxRows={8}
          value={note}
          onChange={({ target }) => onChange({ note: target.value })}
        />
      )}
      {(correction ?? note) !== undefined && (
        <Text fz="xs" c="dimmed" className={styles.key}>
          <Kbd size="xs">Esc</Kbd> leaves the box · <Kbd size="xs">Ctrl Enter</Kbd> sends
        </Text>
      )}
    </Stack>
  );
}
