import { Text } from "@mantine/core";
import { moment } from "@/lib/format";
import { usePaged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { targetOf, type Label } from "./targets";
import styles from "./Prompt.module.css";

function described(move: Label) {
  if (move.version == null) return "was removed";
  return `${move.is_rollback ? "rolled back" : "moved"} to ${targetOf(move)}`;
}

export function Moves({ moves }: { moves: Label[] }) {
  const [shown, more] = usePaged(moves, 6);
  if (moves.length === 0) return null;
  return (
    <Panel flush title="History of the labels">
      <div role="list">
        {shown.map((move, index) => (
          <div key={index} role="listitem" className={styles.row} style={{ gap: 0 }}>
            <Text>
              <b>{move.label}</b> {described(move)}
            </Text>
            <Text c="dimmed" fz="xs">
              {moment(move.time)} · {move.who}
            </Text>
          </div>
        ))}
      </div>
      {more}
    </Panel>
  );
}
