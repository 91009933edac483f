import { Kbd, Stack, Text, TextInput } from "@mantine/core";
import { useImperativeHandle, useLayoutEffect, useRef, useState, type KeyboardEvent, type Ref } from "react";
import type { Schemas } from "@/api/client";
import { title } from "@/lib/format";
import { endsOf, faultOf, type Answers } from "./answers";
import { OptionButtons } from "./OptionButtons";
import { optionsOf } from "./options";
import styles from "./Review.module.css";
import { useKeys, type Keys } from "./useKeys";

export interface QuestionsHandle {
  goTo: (index: number) => void;
  /** Takes the focus back to the current score. */
  refocus: () => void;
}

interface Props {
  ref: Ref<QuestionsHandle>;
  form: Schemas["FormScore"][];
  scores: Answers["scores"];
  showsFaults: boolean;
  onChange: (scores: Answers["scores"]) => void;
  onSend: () => void;
}

/** The form's scores. One of them is the current one, which the keys answer. */
export function Questions({ ref, form, scores, showsFaults, onChange, onSend }: Props) {
  const [current, setCurrent] = useState(0);
  const groups = useRef<(HTMLElement | null)[]>([]);
  const last = form.length - 1;
  const options = form[current] ? optionsOf(form[current]) : [];

  function goTo(index: number) {
    const place = Math.max(0, Math.min(last, index));
    setCurrent(place);
    groups.current[place]?.focus();
  }
  useImperativeHandle(ref, () => ({ goTo, refocus: () => goTo(current) }));
  useLayoutEffect(() => groups.current[0]?.focus({ preventScroll: true }), []);

  const set = (index: number, answer: string | undefined) => onChange({ ...scores, [index]: answer });

  function answer(index: number, value: string | undefined) {
    set(index, value);
    goTo(index + 1);
  }

  function step(by: number) {
    const chosen = options.findIndex(({ value }) => value === scores[current]);
    const option = chosen < 0 ? options.at(Math.min(0, by)) : options[chosen + by];
    if (option) set(current, option.value);
  }

  /** The key that begins a number lands in its box. Until then the page's other keys work. */
  function beginNumber() {
    const input = groups.current[current]?.querySelector("input");
    input?.focus();
    input?.select();
    return false;
  }

  function onNumberKey(event: KeyboardEvent, index: number) {
    if (event.ctrlKey || event.metaKey || event.repeat) return;
    const moves: Partial<Record<string, number>> = { Enter: 1, ArrowDown: 1, ArrowUp: -1, Escape: 0 };
    const by = moves[event.key];
    if (by === undefined) return;
    event.preventDefault();
    goTo(index + by);
    if (event.key === "Enter" && index === last) onSend();
  }

  const answerKeys: Keys = {};
  for (const { value, keys } of options) {
    for (const key of keys) answerKeys[key] = () => answer(current, value);
  }
  if (form[current]?.type === "number") {
    for (const key of "0123456789.-") answerKeys[key] = beginNumber;
  }
  useKeys({
    ...answerKeys,
    ...(last > 0 && { ArrowUp: () => goTo(current - 1), ArrowDown: () => goTo(current + 1) }),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    Backspace: () => set(current, undefined),
  });

  return (
    <Stack gap={6}>
      {form.map((score, index) => {
        const fault = showsFaults && faultOf(score, scores[index]);
        return (
          <div
            key={score.name}
            ref={(element) => void (groups.current[index] = element)}
            role="group"
            aria-label={title(score.name)}
            aria-current={index === current}
            tabIndex={-1}
            className={styles.question}
            onFocus={() => setCurrent(index)}
          >
            <Text fw={600}>
              {title(score.name)} {score.optional && <small className="muted">optional</small>}
            </Text>
            {score.description && <Text c="dimmed">{score.description}</Text>}
            {score.type === "number" ? (
              <TextInput
                size="xs"
                aria-label={`${title(score.name)}, as a number`}
                placeholder={endsOf(score).join(" to ")}
                autoComplete="off"
                value={scores[index] ?? ""}
                onChange={({ target }) => set(index, target.value)}
                onKeyDown={(event) => onNumberKey(event, index)}
              />
            ) : (
              <OptionButtons
                options={optionsOf(score)}
                chosen={scores[index]}
                onChoose={(value) => answer(index, score.optional && value === scores[index] ? undefined : value)}
              />
            )}
            {fault && (
              <Text role="alert" fz="xs" c="var(--bad)">
                {fault}
              </Text>
            )}
          </div>
        );
      })}
      <Text fz="xs" c="dimmed" className={styles.key}>
        {last > 0 && (
          <>
            <Kbd size="xs">↑</Kbd> <Kbd size="xs">↓</Kbd> another score ·{" "}
          </>
        )}
        <Kbd size="xs">←</Kbd> <Kbd size="xs">→</Kbd> another answer
      </Text>
    </Stack>
  );
}
