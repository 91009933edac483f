import {
  Bell,
  Bookmark,
  CircleDollarSign,
  Database,
  FileClock,
  FlaskConical,
  Gauge,
  GitCompareArrows,
  LayoutDashboard,
  ListTree,
  MessagesSquare,
  Settings,
  SquarePen,
  Stethoscope,
  Table2,
  Users,
} from "lucide-react";
import { useMayReadTraces } from "@/api/hooks";

/** The pages of the menu. Those that are `scoped` take the filters of the page before. */
export const PLACES = [
  { group: "Observe", to: "/", label: "Overview", icon: LayoutDashboard, scoped: true },
  { group: "Observe", to: "/traces", label: "Traces", icon: ListTree, scoped: true },
  { group: "Observe", to: "/sessions", label: "Sessions", icon: MessagesSquare, scoped: true },
  { group: "Observe", to: "/users", label: "Users", icon: Users, scoped: true },
  { group: "Explain", to: "/alerts", label: "Alerts", icon: Bell, scoped: false },
  { group: "Explain", to: "/diagnose", label: "Why", icon: Stethoscope, scoped: false },
  { group: "Explain", to: "/diff", label: "Compare", icon: GitCompareArrows, scoped: false },
  { group: "Explain", to: "/findings", label: "Findings", icon: Bookmark, scoped: false },
  { group: "Improve", to: "/prompts", label: "Prompts", icon: FileClock, scoped: true },
  { group: "Improve", to: "/playground", label: "Playground", icon: SquarePen, scoped: false },
  { group: "Improve", to: "/datasets", label: "Datasets", icon: Table2, scoped: false },
  { group: "Improve", to: "/experiments", label: "Experiments", icon: FlaskConical, scoped: false },
  { group: "Measure", to: "/bill", label: "Cost", icon: CircleDollarSign, scoped: true },
  { group: "Measure", to: "/scores", label: "Quality", icon: Gauge, scoped: true },
  { group: "Measure", to: "/sql", label: "SQL", icon: Database, scoped: false },
  { group: "Manage", to: "/settings", label: "Settings", icon: Settings, scoped: false },
] as const;

const OPEN_TO_APP_KEYS = ["/prompts", "/datasets", "/experiments"];

/** The pages that are offered to the key. */
export const usePlaces = () => (useMayReadTraces() ? PLACES : PLACES.filter(({ to }) => OPEN_TO_APP_KEYS.includes(to)));
