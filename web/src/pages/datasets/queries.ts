import { api, queryClient, read, refresh } from "@/api/client";
import { eachVisit, useIdentity } from "@/api/hooks";

export const useDatasets = () => api.useQuery("get", "/api/v1/datasets", read({}), { staleTime: 0 });

/** A dataset with its edits and none of its items. With no `version`, the latest. */
export const useDataset = (name: string, version?: number) =>
  api.useQuery(
    "get",
    "/api/v1/datasets/{name}",
    { params: { path: { name }, query: { version, limit: 0, wait: false } } },
    { enabled: !!name, ...eachVisit },
  );

export const refreshDatasets = () => Promise.all([refresh("/api/v1/datasets"), refresh("/api/v1/datasets/{name}")]);

/** After a deletion, no list shows what is gone while it is asked for again. */
export function forgetLists() {
  for (const path of ["/api/v1/datasets", "/api/v1/experiments"])
    void queryClient.resetQueries({ queryKey: ["get", path] });
}

export const useEditDataset = () =>
  api.useMutation("post", "/api/v1/datasets/{name}/items", { onSuccess: refreshDatasets });

/** Whether the key may edit datasets and run experiments, which are the whole project's. */
export function useMayExperiment() {
  const { role, tenant } = useIdentity().data ?? {};
  return !tenant && (role === "app" || role === "text" || role === "admin");
}
