import { QueryCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import { withExactIntegers } from "./exactIntegers";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

const KEY = "tellwhy-key";

export const hasKey = () => localStorage.getItem(KEY) !== null;

export const keepKey = (key: string) => localStorage.setItem(KEY, key);

/** Loads the page again, so that nothing the key could read stays in memory. */
export function signOut() {
  localStorage.removeItem(KEY);
  location.reload();
}

export const client = createClient<paths>();
client.use({
  onRequest({ request }) {
    const key = localStorage.getItem(KEY);
    if (key && !request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${key}`);
  },
  onResponse({ response, schemaPath }) {
    if (schemaPath !== "/api/v1/whoami" || response.status !== 204) return response;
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
  queryCache: new QueryCache({
    onError(error, query) {
      const isWhoami = query.queryKey[1] === "/api/v1/whoami";
      if (problemOf(error).code === "unauthenticated" && !isWhoami) void refresh("/api/v1/whoami");
    },
  }),
});

export const refresh = (path: keyof paths) => queryClient.invalidateQueries({ queryKey: ["get", path] });
