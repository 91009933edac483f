import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { client, dataOf, type Schemas } from "@/api/client";
import { definitionOf, isSame, type Variant } from "./variant";

export type Check = Schemas["CheckedVariant"];

/** The server's word on the variants as they are typed: their variables, their faults, and which models it can reach. */
export function useCheck(variants: Variant[]) {
  const [settled] = useDebouncedValue(variants, 300);
  const definitions = useMemo(() => settled.map(({ fields }) => definitionOf(fields)), [settled]);
  const letters = settled.map(({ letter }) => letter);
  const { data, isPlaceholderData } = useQuery({
    queryKey: ["post", "/api/v1/playground-plan", letters, definitions],
    async queryFn() {
      const plan = dataOf(await client.POST("/api/v1/playground-plan", { body: { definitions } }));
      return { models: plan.models, checks: new Map(letters.map((letter, index) => [letter, plan.variants[index]])) };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
    // An endpoint may have been set in another tab.
    staleTime: 0,
    refetchOnWindowFocus: true,
  });
  return {
    models: data?.models,
    of: ({ letter }: Variant): Check | undefined => data?.checks.get(letter),
    /** Whether it is about all that has been typed. */
    isCurrent: !!data && !isPlaceholderData && isSame(settled, variants),
  };
}
