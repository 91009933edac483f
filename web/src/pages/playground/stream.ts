import { client, dataOf, type Schemas } from "@/api/client";

type Line = { text: string } | { run: Schemas["ExperimentRun"] } | Schemas["ErrorBody"];

/** Sends a prompt once. `onText` gets the answer's words as they come. A refusal is thrown. */
export async function streamRun(
  trial: Schemas["PlaygroundTrial"],
  signal: AbortSignal,
  onText: (text: string) => void,
): Promise<Schemas["ExperimentRun"]> {
  const reply = await client.POST("/api/v1/playground", {
    body: { ...trial, stream: true },
    parseAs: "stream",
    signal,
  });
  const reader = dataOf(reply)?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let end: Line | undefined;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    let text = "";
    for (const line of lines.map((line) => JSON.parse(line) as Line)) {
      if ("text" in line) text += line.text;
      else end = line;
    }
    if (text) onText(text);
  }
  return dataOf(end && "run" in end ? { data: end.run } : { error: end });
}
