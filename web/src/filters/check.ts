import { queryOptions } from "@tanstack/react-query";
import { api, client, dataOf, queryClient, read } from "@/api/client";
import { CALENDAR_UNITS } from "@/lib/calendar";
import { filterOn, readFilter, splitFilters } from "./conditions";

/** A list cut to nothing still tells whether there is a trace, and reads no text. */
const ask = (where: string[]) => client.GET("/api/v1/traces", read({ where, limit: 0 }));

export const hasTrace = async (filter: string) => !!(await ask([filter])).data?.more;

/** The filters that a text stands for. The server is their judge: if it refuses one, this fails with the reason. */
export const checkOf = (typed: string) =>
  queryOptions({
    queryKey: ["filters", typed],
    async queryFn() {
      const parts = splitFilters(typed);
      const filters = parts.length > 1 && (await isOneValue(typed)) ? [typed.trim()] : parts;
      dataOf(await ask(filters));
      return filters;
    },
  });

/** A value may look like several filters, as a query's text does. It is one value if a trace has it. */
async function isOneValue(typed: string) {
  const { form, last } = readFilter(typed);
  if (form !== "single" || last.operator !== "=" || CALENDAR_UNITS.some((unit) => unit === last.field)) return false;
  const { fields } = await queryClient.fetchQuery(api.queryOptions("get", "/api/v1/fields", read({})));
  const isText = fields.some(({ name, kind }) => name === last.field && kind === "text");
  return (isText || last.field.startsWith("attr.")) && hasTrace(filterOn(last.field, last.value));
}
