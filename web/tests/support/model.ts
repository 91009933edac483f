// A stand-in for a provider, which speaks OpenAI's Chat API on this machine.

import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Model {
  url: string;
  /** The body of each request so far. */
  requests: string[];
  /** Gives the answer to a request, or the status to refuse it with. */
  answer: (request: string) => string | number;
  /** A streamed answer stops after its first word until this settles. */
  pause?: Promise<unknown>;
  stop: () => void;
}

export async function startModel(): Promise<Model> {
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      model.requests.push(body);
      const content = model.answer(body);
      const { stream } = JSON.parse(body) as { stream?: boolean };
      if (stream && typeof content === "string") return streamWords(response, content, model.pause);
      const isRefused = typeof content === "number";
      response.writeHead(isRefused ? content : 200, { "Content-Type": "application/json" });
      response.end(JSON.stringify(isRefused ? { error: { message: "The stand-in refuses." } } : completion(content)));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model: Model = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: [],
    answer: () => "Yes.",
    stop: () => server.close().closeAllConnections(),
  };
  return model;
}

async function streamWords(response: ServerResponse, content: string, pause?: Promise<unknown>) {
  const { model, usage } = completion(content);
  const event = (choice: object, more = {}) =>
    response.write(`data: ${JSON.stringify({ model, choices: [{ index: 0, ...choice }], ...more })}\n\n`);
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  for (const word of content.split(/(?<= )/)) {
    event({ delta: { role: "assistant", content: word } });
    await pause;
  }
  event({ delta: {}, finish_reason: "stop" }, { usage });
  response.end("data: [DONE]\n\n");
}

const completion = (content: string) => ({
  model: "gpt-4o",
  choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
});
