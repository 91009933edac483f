// What stands between the API's client and the network.

import { SERVER_URL } from "./address";
import { PROJECT_HEADER } from "./project";

const POSTED_READS = ["/api/v1/sql", "/api/v1/monitor-preview", "/api/v1/playground", "/api/v1/invitation"];

const pendingWrites = new Map<string, Promise<Response>>();

/** Like `fetch`, but a write is not sent twice at once, and a reply that is not the server's becomes a refusal. */
export async function send(request: Request): Promise<Response> {
  // A query is a read, and may be cancelled, which a shared request cannot be.
  // So may a call of the playground, where two variants that are alike must each get an answer of their own.
  const [address] = request.url.split("?");
  const isRead = request.method === "GET" || POSTED_READS.some((path) => address === SERVER_URL + path);
  const response = await (isRead ? fetch(request) : writeOnce(request));
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return isJson || response.status === 204 ? response : foreignReply(response);
}

/** A write that is the same as one under way gets that one's reply. */
async function writeOnce(request: Request) {
  const write = [request.method, request.url, request.headers.get(PROJECT_HEADER), await request.clone().text()];
  const id = JSON.stringify(write);
  const pending = pendingWrites.get(id) ?? fetch(request).finally(() => pendingWrites.delete(id));
  pendingWrites.set(id, pending);
  return (await pending).clone();
}

/** Such as a proxy's error page, or its sign-in page. */
function foreignReply({ status }: Response) {
  const error =
    status === 413 || status === 414 || status === 431
      ? `The request is too large for the server, or for a proxy in front of it (status ${status}).`
      : `The server did not answer, and something else did, with status ${status}. Check that the server is running, and any proxy in front of it.`;
  return Response.json({ code: "unavailable", error }, { status: 502 });
}
