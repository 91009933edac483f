// The trace, session, user or release whose id is just what was typed.

import { queryOptions } from "@tanstack/react-query";
import { hasTrace } from "@/filters/check";
import { filterOn } from "@/filters/conditions";

const FIELDS = ["session_id", "user_id", "release"];

/** The fields that have `typed` as a value, the narrowest first. */
export const exactMatches = (typed: string) =>
  queryOptions({
    queryKey: ["exact matches", typed],
    staleTime: 0,
    async queryFn() {
      const isTraceId = /^[\da-f]{32}$/i.test(typed);
      const fields = isTraceId ? ["trace_id", ...FIELDS] : FIELDS;
      const filters = fields.map((field) => filterOn(field, field === "trace_id" ? typed.toLowerCase() : typed));
      const found = await Promise.all(filters.map(hasTrace));
      return fields.filter((_, index) => found[index]);
    },
  });
