import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import { authorization, onAccessChange, reportRefusal } from "./access";
import { withExactIntegers } from "./exactIntegers";
import type { components, paths } from "./schema";
import { send } from "./send";

export type Schemas = components["schemas"];

export const client = createClient<paths>({ fetch: send });
client.use({
  onRequest({ request }) {
    const own = authorization();
    if (own && !request.headers.has("Authorization")) request.headers.set("Authorization", own);
  },
  onResponse({ request, response, schemaPath }) {
    const isQuietRefusal = schemaPath === "/api/v1/whoami" && response.status === 204;
    // A key that is only being tried, or that has been replaced since, says nothing about this one.
    const isOwn = request.headers.get("Authorization") === authorization();
    if ((response.status === 401 || isQuietRefusal) && isOwn && isSignedIn()) reportRefusal();
    if (!isQuietRefusal) return response;
    return Response.json({ code: "unauthenticated", error: "This server needs a key." }, { status: 401 });
  },
});
client.use({ onResponse: ({ response }) => withExactIntegers(response) });

export const api = createHooks(client);

/** The parameters of a read that answers at once, without waiting for the latest spans to settle. */
export const read = <Query extends object>(query: Query) => ({ params: { query: { ...query, wait: false } } });

/** The same, for a route with parameters in its path. */
export const readAt = <Path extends object>(path: Path) => ({ params: { path, query: { wait: false } } });

/** Waits until all that was sent can be read, for a page that must show its own change. */
export const settled = () => client.GET("/api/v1/traces", { params: { query: { limit: 0 } } });

/** The data of a reply from `client`. A refusal is thrown, as the hooks throw it. */
export function dataOf<Data>({ data, error }: { data?: Data; error?: unknown }): Data {
  if (data === undefined) throw error;
  return data;
}

/** What went wrong, whether the server said it or could not be reached. */
export function problemOf(error: unknown): Schemas["ErrorBody"] {
  if (typeof error === "object" && error !== null && "code" in error && "error" in error) {
    return error as Schemas["ErrorBody"];
  }
  return { code: "unavailable", error: "The server did not answer. Check that it is running." };
}

export const queryClient: QueryClient = new QueryClient({
  // The server is often on this machine, so the browser's being offline says nothing.
  defaultOptions: {
    queries: { retry: false, staleTime: 15_000, refetchOnWindowFocus: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

const isSignedIn = () => queryClient.getQueriesData({ queryKey: ["get", "/api/v1/whoami"] }).some(([, data]) => data);

// Nothing that one key could read stays in memory for the next.
onAccessChange(() => queryClient.clear());

export const refresh = (path: keyof paths) => queryClient.invalidateQueries({ queryKey: ["get", path] });
