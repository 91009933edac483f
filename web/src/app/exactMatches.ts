// The trace, session, user or release whose id is just what was typed.

import { queryOptions } from "@tanstack/react-query";
import { client } from "@/api/client";
import { quoted } from "@/filters/conditions";

const FIELDS = ["session_id", "user_id", "release"];

/** Only within brackets can a value be quoted. */
export const filterOn = (field: string, value: string) =>
  quoted(value) === value ? `${field}=${value}` : `${field} in (${quoted(value)})`;

/** A list cut to nothing still tells whether there is a trace, and reads no text. */
async function hasTrace(filter: string) {
  const query = { where: [filter], limit: 0, wait: false };
  return !!(await client.GET("/api/v1/traces", { params: { query } })).data?.more;
}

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
