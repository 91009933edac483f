import { useQuery } from "@tanstack/react-query";
import { api, client, dataOf, queryClient, refresh } from "@/api/client";
import { eachVisit, useMayCurate } from "@/api/hooks";

/** Other people's reviews come in while a page is open. */
const POLL_MS = 10_000;

export const useQueues = () => api.useQuery("get", "/api/v1/queues", {}, { staleTime: 0, refetchInterval: POLL_MS });

export const useQueue = (name: string) =>
  api.useQuery(
    "get",
    "/api/v1/queues/{name}",
    { params: { path: { name } } },
    { ...eachVisit, refetchInterval: POLL_MS },
  );

/** For the page that reviews. Its copy is its own, so that the queue's page never opens on figures from before. */
export const useQueueOnce = (name: string) =>
  useQuery({
    queryKey: ["review", name],
    queryFn: () => client.GET("/api/v1/queues/{name}", { params: { path: { name } } }).then(dataOf),
    ...eachVisit,
  });

export const refreshQueues = () => Promise.all([refresh("/api/v1/queues"), refresh("/api/v1/queues/{name}")]);

/** After a deletion, the list does not show what is gone while it is asked for again. */
export const forgetQueues = () => void queryClient.resetQueries({ queryKey: ["get", "/api/v1/queues"] });

export const useFillQueue = () => api.useMutation("post", "/api/v1/queues/{name}/items", { onSuccess: refreshQueues });

/** Reviewing reads text, and queues are the whole team's. */
export const useMayReview = useMayCurate;
