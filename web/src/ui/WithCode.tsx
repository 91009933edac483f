import { Code } from "@mantine/core";

/** A sentence of the server's, which has names between backticks. */
export const WithCode = ({ text }: { text: string }) =>
  text.split("`").map((part, index) => (index % 2 ? <Code key={index}>{part}</Code> : part));
