import {
  Bell,
  Bookmark,
  ChartLine,
  CircleDollarSign,
  ClipboardCheck,
  Database,
  FileClock,
  FlaskConical,
  Gauge,
  GitCompareArrows,
  LayoutDashboard,
  ListTree,
  MessagesSquare,
  Radar,
  Settings,
  Shapes,
  SquarePen,
  Stethoscope,
  Table2,
  Users,
  Wrench,
} from "lucide-react";
import { useMayReadTraces } from "@/api/hooks";

/** The pages of the menu. Those that are `scoped` take the filters of the page before. */
export const PLACES = [
  { group: "Observe", to: "/", label: "Overview", icon: LayoutDashboard, scoped: true },
  { group: "Observe", to: "/traces", label: "Traces", icon: ListTree, scoped: true },
  { group: "Observe", to: "/sessions", label: "Sessions", icon: MessagesSquare, scoped: true },
  { group: "Observe", to: "/users", label: "Users", icon: Users, scoped: true },
  { group: "Observe", to: "/topics", label: "Topics", icon: Shapes, scoped: true },
  { group: "Observe", to: "/tools", label: "Tools", icon: Wrench, scoped: true },
  { group: "Explain", to: "/alerts", label: "Alerts", icon: Bell, scoped: false },
  { group: "Explain", to: "/diagnose", label: "Why", icon: Stethoscope, scoped: false },
  { group: "Explain", to: "/diff", label: "Compare", icon: GitCompareArrows, scoped: false },
  { group: "Explain", to: "/findings", label: "Findings", icon: Bookmark, scoped: false },
  { group: "Improve", to: "/prompts", label: "Prompts", icon: FileClock, scoped: true },
  { group: "Improve", to: "/playground", label: "Playground", icon: SquarePen, scoped: false },
  { group: "Improve", to: "/datasets", label: "Datasets", icon: Table2, scoped: false },
  { group: "Improve", to: "/experiments", label: "Experiments", icon: FlaskConical, scoped: false },
  { group: "Improve", to: "/reviews", label: "Reviews", icon: ClipboardCheck, scoped: false },
  { group: "Measure", to: "/bill", label: "Cost", icon: CircleDollarSign, scoped: true },
  { group: "Measure", to: "/scores", label: "Quality", icon: Gauge, scoped: true },
  { group: "Measure", to: "/dashboards", label: "Dashboards", icon: ChartLine, scoped: false },
  { group: "Measure", to: "/monitors", label: "Monitors", icon: Radar, scoped: false },
  { group: "Measure", to: "/sql", label: "SQL", icon: Database, scoped: false },
  { group: "Manage", to: "/settings", label: "Settings", icon: Settings, scoped: false },
] as const;

const OPEN_TO_APP_KEYS = ["/prompts", "/datasets", "/experiments"];

/** The pages that are offered to the key. */
export const usePlaces = () => (useMayReadTraces() ? PLACES : PLACES.filter(({ to }) => OPEN_TO_APP_KEYS.includes(to)));

/** The name of the page that an address is on, or under. */
export function pageOf(address: string) {
  const first = /^\/[^/?]*/.exec(address)?.[0];
  return PLACES.find(({ to }) => to === first)?.label ?? first;
}
