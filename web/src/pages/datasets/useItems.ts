import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { client, dataOf, queryClient, type Schemas } from "@/api/client";
import { steadyWithin } from "@/api/hooks";
import { fetchPage, usePage } from "@/lib/pages";

/** The version is named, so that someone else's edit does not shift the pages. */
const pageOf = (id: string, name: string, version: number, split: string | undefined, page: number) =>
  queryOptions({
    queryKey: ["dataset items", id, version, split, page],
    queryFn: ({ signal }) =>
      fetchPage(page, async (range) => {
        const params = { path: { name }, query: { version, split, ...range, wait: false } };
        const { items, more } = dataOf(await client.GET("/api/v1/datasets/{name}", { params, signal }));
        return { rows: items, more };
      }),
    gcTime: 30_000,
  });

/** The page of items that the address names. The next one is fetched ahead. */
export function useItems({ id, name, version, item_count, splits }: Schemas["Dataset"], split: string | undefined) {
  const total = split ? (splits[split] ?? 0) : item_count;
  const { page, last } = usePage(total);
  const query = useQuery({ ...pageOf(id, name, version, split, page), ...steadyWithin([id, split]) });
  const isNextDue = query.isSuccess && !query.isPlaceholderData && page < last;
  useEffect(() => {
    if (isNextDue) void queryClient.prefetchQuery(pageOf(id, name, version, split, page + 1));
  }, [isNextDue, id, name, version, split, page]);
  return { query, total };
}
