// Reads that several pages share.

import { hashKey, keepPreviousData, useQuery } from "@tanstack/react-query";
import { plain } from "@/lib/format";
import { api, read, type Schemas } from "./client";
import { whoami } from "./whoami";

/** For a list with no filters: while more of it loads, its rows stay on screen. */
export const steady = { placeholderData: keepPreviousData };

/** The same for a list with filters. When they change, the old rows go, since they would stand under the new name. */
export function steadyWithin(filters: unknown) {
  const scope = hashKey([filters]);
  return {
    meta: { scope },
    placeholderData: <Data>(data: Data | undefined, previous?: { meta?: Record<string, unknown> }) =>
      previous?.meta?.scope === scope ? data : undefined,
  };
}

/** Asked for once on each visit. A page is mounted again as it is left, when what it shows may have been deleted. */
export const eachVisit = { staleTime: Infinity, gcTime: 0 };

export const useIdentity = () => useQuery(whoami);

export function useMayReadText() {
  const role = useIdentity().data?.role;
  return role === "text" || role === "admin";
}

export const useIsAdmin = () => useIdentity().data?.role === "admin";

/** An app key reads only prompts, datasets and experiments. */
export const useMayReadTraces = () => useIdentity().data?.role !== "app";

/** A replay reads text and spends the project's money, so a key that is bound to a tenant may not. */
export const mayReplay = (identity?: Schemas["Identity"]) =>
  (identity?.role === "text" || identity?.role === "admin") && !identity.tenant;

export const useMayReplay = () => mayReplay(useIdentity().data);

/** Dashboards and saved views are the whole team's, and the keys that may replay are those that may change them. */
export const useMayCurate = useMayReplay;

export const useDashboards = (enabled = true) => api.useQuery("get", "/api/v1/dashboards", {}, { enabled });

export const useFields = () => api.useQuery("get", "/api/v1/fields", read({}), { staleTime: 60_000 });

export const useReleases = (where: string[]) => api.useQuery("get", "/api/v1/releases", read({ where }));

export const FIRST_ALERTS = 50;

export const useAlerts = (limit: number, enabled = true) =>
  api.useQuery("get", "/api/v1/alerts", read({ limit }), { ...steady, enabled, refetchInterval: 10_000 });

/** Alerts are about the whole project, so a key that is bound to a tenant has none. */
export function useOpenAlerts() {
  const tenant = useIdentity().data?.tenant;
  const { alerts = [], more = false } = useAlerts(FIRST_ALERTS, useMayReadTraces() && !tenant).data ?? {};
  const open = alerts.filter((alert) => !alert.resolved_time);
  return { open, more: more && open.length === alerts.length };
}

export const useSeries = (where: string[], refetchInterval: number | false = false) =>
  api.useQuery("get", "/api/v1/series", read({ where }), { refetchInterval });

export const useBill = (by: string[], where: string[], refetchInterval: number | false = false) =>
  api.useQuery("get", "/api/v1/bill", read({ by: by.join(",") || undefined, where }), { refetchInterval });

export const useScores = (by: string | undefined, where: string[], refetchInterval: number | false = false) =>
  api.useQuery("get", "/api/v1/scores", read({ by, where }), { refetchInterval });

/** Opening a page stores no finding. */
export const useDiagnosis = (cohorts: { baseline?: string[]; candidate?: string[]; where: string[] }, enabled = true) =>
  api.useQuery("get", "/api/v1/diagnose", read({ ...cohorts, keep: false }), { enabled });

/** A bill's row has one more key for each thing that it is grouped by. */
export function groupOf(row: Schemas["BillRow"], by: string): string | null {
  const value: unknown = row[by];
  return value == null ? null : plain(value);
}
