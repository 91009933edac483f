import { Button, Group, Kbd, Textarea } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { shortened } from "@/lib/format";
import { unique } from "@/lib/lists";
import { EXAMPLES } from "./examples";

interface Props {
  /** The query that was last run. */
  sql: string;
  isRunning: boolean;
  onRun: (sql: string) => void;
}

export function Editor({ sql, isRunning, onRun }: Props) {
  const [text, setText] = useState(sql);
  const [drafts, setDrafts] = useState<string[]>([]);
  const run = () => text.trim() && onRun(text);

  /** What the user wrote is set aside, and never written over. */
  function replaceWith(next: string) {
    const isOwn = text.trim() !== "" && !Object.values(EXAMPLES).includes(text);
    setDrafts(unique(isOwn ? [text, ...drafts] : drafts).filter((draft) => draft !== next));
    setText(next);
  }

  // Back and Forward change the query too.
  const [followed, setFollowed] = useState(sql);
  if (sql !== followed) {
    setFollowed(sql);
    if (sql !== text) replaceWith(sql);
  }

  function runExample(example: string) {
    replaceWith(example);
    onRun(example);
  }

  return (
    <>
      <Textarea
        aria-label="Query"
        autosize
        autoFocus
        minRows={6}
        maxRows={20}
        spellCheck={false}
        placeholder="SELECT feature, sum(cost_usd) FROM traces GROUP BY feature"
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", padding: 12 } }}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={getHotkeyHandler([["mod+Enter", run]])}
      />
      <Group gap={8}>
        <Button size="xs" loading={isRunning} onClick={run}>
          Run
        </Button>
        <Kbd size="xs" mr="auto">
          Ctrl Enter
        </Kbd>
        <Group gap={8} role="group" aria-label="Examples">
          {Object.entries(EXAMPLES).map(([name, example]) => (
            <Button key={name} variant="default" size="xs" fw={400} onClick={() => runExample(example)}>
              {name}
            </Button>
          ))}
        </Group>
      </Group>
      {drafts.length > 0 && (
        <Group gap={8} role="group" aria-label="Your drafts">
          {drafts.map((draft) => (
            <Button
              key={draft}
              variant="light"
              size="xs"
              leftSection={<Undo2 />}
              title={draft}
              onClick={() => replaceWith(draft)}
            >
              Back to your draft: {shortened(draft, 40)}
            </Button>
          ))}
        </Group>
      )}
    </>
  );
}
