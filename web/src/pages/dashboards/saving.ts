import { useMutation } from "@tanstack/react-query";
import { api, client, dataOf, problemOf, queryClient, refresh, type Schemas } from "@/api/client";
import { eachVisit } from "@/api/hooks";

/** The server gives every field, though a request may leave any out. */
export type Saved = Required<Schemas["Dashboard"]>;
export type Chart = Schemas["Chart"];

/** How often an open dashboard asks for its figures. */
export const REFRESH_MS = 60_000;

/** A revision of 0 is refused if the name is taken. */
export const blank = (name: string): Saved => ({
  name,
  where: ["since=7d"],
  charts: [],
  for_tenants: false,
  revision: 0,
});

export const dashboardQuery = (name: string) =>
  api.queryOptions("get", "/api/v1/dashboards/{name}", { params: { path: { name } } }, eachVisit);

async function reload(name: string) {
  await queryClient.invalidateQueries({ queryKey: dashboardQuery(name).queryKey });
  await refresh("/api/v1/dashboards");
}

const TAKEN = "A dashboard has this name already.";
const CHANGED =
  "Someone else has changed this dashboard meanwhile, so your change is not saved yet. Theirs is now loaded. Save again to add yours to it.";

/** Saves a dashboard over the revision that it names. After a conflict, the other version is loaded. */
export function useSave() {
  return useMutation({
    async mutationFn(dashboard: Saved) {
      const params = { path: { name: dashboard.name } };
      const reply = await client.PUT("/api/v1/dashboards/{name}", { params, body: dashboard });
      await reload(dashboard.name);
      if (reply.response.status !== 409) return dataOf(reply) as Saved;
      return dataOf<Saved>({ error: { ...problemOf(reply.error), error: dashboard.revision ? CHANGED : TAKEN } });
    },
  });
}

/** Where a chart is now. Someone else may have moved it, or changed or removed it, and then this is -1. */
export const placeOf = (charts: Chart[], chart: Chart | undefined, was: number) => {
  const isIt = (other?: Chart) => !!other && JSON.stringify(other) === JSON.stringify(chart);
  return isIt(charts[was]) ? was : charts.findIndex(isIt);
};
