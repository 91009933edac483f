import { Button, Group, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useLayoutEffect, useRef, useState } from "react";
import { client, dataOf, problemOf, queryClient, type Schemas } from "@/api/client";
import { Outcome } from "@/ui/Outcome";
import { correctionOf, faultOf, givenScores, isPair, reviewOf, useAnswers, type Answers } from "./answers";
import { Item } from "./Item";
import { KeyButton } from "./KeyButton";
import { PairQuestion } from "./PairQuestion";
import { Questions, type QuestionsHandle } from "./Questions";
import { Remarks } from "./Remarks";
import styles from "./Review.module.css";
import { useKeys } from "./useKeys";

export interface Sent {
  item: Schemas["ReviewItem"];
  answers: Answers;
  reviewed: Schemas["Reviewed"];
}

interface Props {
  queue: Schemas["Queue"];
  item: Schemas["ReviewItem"];
  onSent: (sent: Sent) => void;
  /** Given for a new item. It ends when the next has come. */
  onNext?: () => Promise<unknown>;
  /** Given for a review that is being changed, and leaves it as it was. */
  onKeep?: () => void;
}

/** A review changes its trace's scores and comments, and whatever is worked out from them. */
const markAllStale = () => void queryClient.invalidateQueries({ predicate: isAboutTraces, refetchType: "none" });
const isAboutTraces = ({ queryKey: [, route] }: { queryKey: readonly unknown[] }) =>
  /^\/api\/v1\/(traces|scores|disagreements)/.test(String(route));

/** One item, and the form that reviews it. */
export function Sheet({ queue, item, onSent, onNext, onKeep }: Props) {
  const form = queue.settings.form ?? [];
  const [answers, change] = useAnswers(queue, item);
  const [showsFaults, setShowsFaults] = useState(false);
  const questions = useRef<QuestionsHandle>(null);
  const params = { path: { name: queue.name, id: item.id } };

  const finish = useMutation({
    async mutationFn(action: "send" | "skip") {
      if (action === "skip") {
        dataOf(await client.POST("/api/v1/queues/{name}/items/{id}/skip", { params }));
      } else {
        const body = reviewOf(form, item, answers);
        const reviewed = dataOf(await client.PUT("/api/v1/queues/{name}/items/{id}/review", { params, body }));
        markAllStale();
        onSent({ item, answers, reviewed });
      }
      await onNext?.();
    },
  });
  const isBusy = finish.isPending;
  const isLost = !!finish.error && ["conflict", "not_found"].includes(problemOf(finish.error).code);
  const hasText = !!answers.note?.trim() || !!correctionOf(answers, item);
  // Even where every score may be left out, a second Enter must not send a blank review of the next item.
  const isBlank = isPair(item) ? !answers.preferred : givenScores(form, answers).length === 0 && !hasText;

  function send() {
    if (isBusy) return;
    setShowsFaults(true);
    const faulty = isPair(item) ? -1 : form.findIndex((score, index) => faultOf(score, answers.scores[index]));
    if (faulty >= 0) questions.current?.goTo(faulty);
    else if (!isBlank) finish.mutate("send");
  }

  const skip = () => isBusy || finish.mutate("skip");
  const enter = (changes: Partial<Answers>) => isBusy || change(changes);
  useKeys({ Enter: send, ...(onKeep ? { b: onKeep } : { x: skip }) });
  useWindowEvent("beforeunload", (event) => hasText && event.preventDefault());
  useLayoutEffect(() => void document.querySelector("main")?.scrollTo(0, 0), []);

  return (
    <div className={styles.sheet}>
      <Item item={item} preferred={answers.preferred} />
      <Stack component="section" aria-label="Your review" gap={10} className={styles.form}>
        {onKeep && <Text fw={600}>You are changing your last review</Text>}
        {isPair(item) ? (
          <PairQuestion preferred={answers.preferred} onChange={(preferred) => enter({ preferred })} />
        ) : (
          <>
            <Questions
              ref={questions}
              form={form}
              scores={answers.scores}
              showsFaults={showsFaults}
              onChange={(scores) => enter({ scores })}
              onSend={send}
            />
            <Remarks
              item={item}
              answers={answers}
              dataset={queue.settings.dataset}
              onChange={enter}
              onLeave={() => questions.current?.refocus()}
            />
          </>
        )}
        {showsFaults && isBlank && (isPair(item) || form.every(({ optional }) => optional)) && (
          <Text role="alert" c="var(--bad)">
            Give an answer first.
          </Text>
        )}
        {!!finish.error && <Outcome of={finish} />}
        {isLost && onNext && (
          <Button variant="light" size="xs" onClick={() => void onNext().then(finish.reset)}>
            Leave it, and go to the next item
          </Button>
        )}
        <Group gap={8} justify="space-between">
          {onKeep ? (
            <KeyButton hotkey="B" onClick={onKeep}>
              Keep it as it was
            </KeyButton>
          ) : (
            <KeyButton hotkey="X" title="It goes to other reviewers, and never again to you" onClick={skip}>
              Skip
            </KeyButton>
          )}
          <KeyButton hotkey="Enter" variant="filled" loading={isBusy} onClick={send}>
            Send
          </KeyButton>
        </Group>
      </Stack>
    </div>
  );
}
