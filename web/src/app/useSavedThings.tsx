import type { SpotlightActionData } from "@mantine/spotlight";
import { useRouter } from "@tanstack/react-router";
import { BookmarkCheck, ChartLine } from "lucide-react";
import { PREFIX } from "@/api/address";
import { useDashboards, useMayReadTraces } from "@/api/hooks";
import { plural } from "@/lib/format";
import { pageOf } from "./places";

const MOST = 4;

/** For the finder: the dashboards and the saved views whose names hold what was typed. */
export function useSavedThings(typed: string): SpotlightActionData[] {
  const router = useRouter();
  const enabled = useMayReadTraces() && typed.length > 1;
  const saved = useDashboards(enabled).data;
  if (!enabled || !saved) return [];
  const matching = <Named extends { name?: string }>(all: Named[]) =>
    all.filter(({ name }) => name?.toLowerCase().includes(typed.toLowerCase())).slice(0, MOST);

  return [
    ...matching(saved.dashboards).map(({ name = "", charts = [] }) => ({
      id: `dashboard ${name}`,
      label: name,
      description: `A dashboard of ${plural(charts.length, "chart")}`,
      leftSection: <ChartLine />,
      onClick: () => void router.navigate({ to: "/dashboards/$name", params: { name } }),
    })),
    ...matching(saved.views).map(({ name, address = "/" }) => ({
      id: `view ${name}`,
      label: name,
      description: `A saved view of ${pageOf(address)}`,
      leftSection: <BookmarkCheck />,
      onClick: () => router.history.push(PREFIX + address),
    })),
  ];
}
