import { List, Stack } from "@mantine/core";
import { WithCode } from "./WithCode";

/** The server's sentences, as a list. */
export function Sentences({ sentences }: { sentences: string[] }) {
  if (sentences.length === 0) return null;
  return (
    <Stack component={List} gap={4} style={{ overflowWrap: "anywhere" }}>
      {sentences.map((sentence, index) => (
        <List.Item key={index}>
          <WithCode text={sentence} />
        </List.Item>
      ))}
    </Stack>
  );
}
