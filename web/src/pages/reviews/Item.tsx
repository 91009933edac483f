import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { SOURCES } from "@/charts/colors";
import { NoText } from "@/pages/trace/Message";
import { Json } from "@/text/Json";
import { Markdown } from "@/text/Markdown";
import { Fold } from "@/ui/Fold";
import { Paged } from "@/ui/Paged";
import { isPair } from "./answers";
import { Conversation } from "./Conversation";
import styles from "./Review.module.css";

interface Props {
  item: Schemas["ReviewItem"];
  preferred: Schemas["Preferred"] | undefined;
}

/** What is reviewed. It shows no score and leads to none, so that nothing sways the reviewer. */
export function Item({ item, preferred }: Props) {
  const { question, answers, expected, documents, trace_id } = item;
  const answer = (text: string | undefined) =>
    text ? <Json text={text} otherwise={<Markdown text={text} />} /> : <NoText />;

  return (
    <Stack component="section" aria-label="Item" gap={8} miw={0}>
      <Part label="Question">{question ? <Json text={question} /> : <NoText />}</Part>
      {isPair(item) ? (
        <div className="columns" style={{ "--column": "17rem", gap: 8 }}>
          <Part label="First answer" isChosen={preferred === "first"}>
            {answer(answers[0])}
          </Part>
          <Part label="Second answer" isChosen={preferred === "second"}>
            {answer(answers[1])}
          </Part>
        </div>
      ) : (
        <Part label="Answer">{answer(answers[0])}</Part>
      )}
      {expected && (
        <Part label="Expected">
          <Json text={expected} />
        </Part>
      )}
      <Paged items={documents} size={10}>
        {(text, index) => (
          <Fold key={index} title={`Document ${index + 1}`} color={SOURCES.retrieved.color} text={text}>
            <Json text={text} />
          </Fold>
        )}
      </Paged>
      {trace_id && <Conversation traceId={trace_id} />}
    </Stack>
  );
}

function Part({ label, isChosen, children }: { label: string; isChosen?: boolean; children: ReactNode }) {
  return (
    <div role="group" aria-label={label} className={styles.box} data-chosen={isChosen}>
      <Text fz="xs" fw={600} c="dimmed">
        {label}
      </Text>
      {children}
    </div>
  );
}
