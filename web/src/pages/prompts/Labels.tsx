import { Button, Group, Text } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useIsAdmin, useMayReadTraces } from "@/api/hooks";
import { Confirm } from "@/ui/Confirm";
import { LinkButton } from "@/ui/LinkButton";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { Snippet } from "@/ui/Snippet";
import { Tag } from "@/ui/Tag";
import { cohortsOfCanary, targetOf, type Label } from "./targets";
import { MoveLabel } from "./MoveLabel";
import styles from "./Prompt.module.css";
import { refreshPrompts } from "./queries";

type History = Schemas["PromptHistory"];

export function Labels({ history }: { history: History }) {
  const isAdmin = useIsAdmin();
  const [isAdding, setAdding] = useState(false);
  const add = isAdmin && (
    <Button variant="default" size="xs" onClick={() => setAdding(true)}>
      Add a label
    </Button>
  );
  return (
    <Panel flush title="Labels" about={!isAdmin && "Moving one needs the admin role"} actions={add}>
      {history.labels.map((label) => (
        <LabelRow key={label.label} history={history} label={label} />
      ))}
      {history.labels.length === 0 && (
        <Text c="dimmed" px={14} pb={14}>
          None yet. A label such as production says which version your application gets.
        </Text>
      )}
      {isAdding && <MoveLabel history={history} onClose={() => setAdding(false)} />}
    </Panel>
  );
}

/** One word to a shell. A name has no quotation mark. */
const shellWord = (word: string) => (/^[\w./:@+-]+$/.test(word) ? word : `'${word}'`);

function LabelRow({ history, label }: { history: History; label: Label }) {
  const mayReadTraces = useMayReadTraces();
  const [isMoving, setMoving] = useState(false);
  const options = { onSuccess: refreshPrompts };
  const rollBack = api.useMutation("post", "/api/v1/prompts/{name}/labels/{label}/rollback", options);
  const remove = api.useMutation("delete", "/api/v1/prompts/{name}/labels/{label}", options);
  const request = { params: { path: { name: history.name, label: label.label } } };

  function move() {
    rollBack.reset();
    setMoving(true);
  }

  return (
    <div role="group" aria-label={`Label ${label.label}`} className={styles.row}>
      <Group gap={8}>
        <Tag tone="accent">{label.label}</Tag>
        <Text fw={550}>{targetOf(label)}</Text>
      </Group>
      {label.canary && mayReadTraces && (
        <>
          <Text c="dimmed" fz="xs">
            Sessions are drawn at random, so a difference is the prompt’s. To wait until the data decide:
          </Text>
          <Snippet wraps>{`tellwhy gate --canary ${shellWord(`${history.name}@${label.label}`)} --wait 30m`}</Snippet>
          <LinkButton to="/diagnose" search={cohortsOfCanary(history, label)} variant="light">
            Compare versions {label.version} and {label.canary.version}
          </LinkButton>
        </>
      )}
      {useIsAdmin() && (
        <Group gap={8}>
          <Button variant="default" size="xs" onClick={move}>
            Move
          </Button>
          <Button
            variant="default"
            size="xs"
            title={label.canary ? "Ends the canary at once" : "Goes back to its version before, at once"}
            loading={rollBack.isPending}
            onClick={() => rollBack.mutate(request)}
          >
            Roll back
          </Button>
          <Confirm
            label="Remove"
            warning={`An application that fetches “${label.label}” will no longer find it.`}
            loading={remove.isPending}
            onConfirm={() => remove.mutate(request)}
          />
        </Group>
      )}
      {rollBack.error && <Outcome of={rollBack} />}
      {remove.error && <Outcome of={remove} />}
      {isMoving && <MoveLabel history={history} label={label} onClose={() => setMoving(false)} />}
    </div>
  );
}
