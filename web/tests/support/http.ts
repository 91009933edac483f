// Small servers on loopback: another site, and a reverse proxy.

import { once } from "node:events";
import { createServer, request as forward, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

export async function listen(answer?: RequestListener) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  async function stop() {
    server.close();
    server.closeAllConnections();
    await once(server, "close");
  }
  return { server, port, url: `http://127.0.0.1:${port}`, stop };
}

/** For a server that must be told its own address before it starts. */
export async function freePort() {
  const { port, stop } = await listen();
  await stop();
  return port;
}

/** Passes on what is under `prefix`, to a port of this machine. Anything else is a 404, as another app's path would be. */
export function startProxy(port: number, prefix: string, mode: "strips" | "keeps") {
  return listen((request, response) => {
    const { url = "", method, headers } = request;
    if (!url.startsWith(`${prefix}/`)) return void response.writeHead(404).end();
    const path = mode === "strips" ? url.slice(prefix.length) : url;
    const onward = forward({ host: "127.0.0.1", port, path, method, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers);
      reply.pipe(response);
    });
    onward.on("error", () => response.destroy());
    request.pipe(onward);
  });
}
