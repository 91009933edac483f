import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import { onAccessChange } from "./access";
import { SERVER_URL } from "./address";
import { withExactIntegers } from "./exactIntegers";
import { PROJECT_HEADER, shownProject } from "./project";
import type { components, paths } from "./schema";
import { send } from "./send";

export type Schemas = components["schemas"];

const WHOAMI = "/api/v1/whoami";
export const WHOAMI_KEY = ["get", WHOAMI];

// No other site can make a browser send this header, so the server takes the cookie only with it.
export const client = createClient<paths>({ baseUrl: SERVER_URL, fetch: send, headers: { "x-tellwhy-csrf": "1" } });
client.use({
  onRequest({ request, schemaPath }) {
    const project = shownProject();
    // That route is how the project is chosen.
    if (project && schemaPath !== WHOAMI) request.headers.set(PROJECT_HEADER, project);
  },
  onResponse({ response, schemaPath }) {
    if (schemaPath === WHOAMI && response.status === 204) {
      return Response.json({ code: "unauthenticated", error: "Sign in to use this server." }, { status: 401 });
    }
    if (schemaPath !== WHOAMI && [401, 403].includes(response.status)) recheckIdentity();
    return response;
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

/** A refusal may mean that the session has ended or the role has changed, or only that a password was wrong. */
export function recheckIdentity() {
  if (!queryClient.getQueryData(WHOAMI_KEY)) return;
  void queryClient.refetchQueries({ queryKey: WHOAMI_KEY }, { cancelRefetch: false });
}

// Nothing that one caller could read stays in memory for the next.
onAccessChange(() => queryClient.clear());

export const refresh = (path: keyof paths) => queryClient.invalidateQueries({ queryKey: ["get", path] });
