import { createRootRoute, createRoute, createRouter, lazyRouteComponent as lazy } from "@tanstack/react-router";
import type { FunctionComponent } from "react";
import { moveUnderPrefix, PREFIX } from "@/api/address";
import { parseView, stringifyView, type View } from "@/lib/view";
import { Crashed, NotFound } from "./Failures";
import { Shell } from "./Shell";
import { takeSingleSignOnFailure } from "./signIn/singleSignOnFailure";

const root = createRootRoute({ component: Shell, validateSearch: (view: View): View => view });

const page = <Path extends string>(path: Path, load: () => Promise<{ default: FunctionComponent }>) =>
  createRoute({ getParentRoute: () => root, path, component: lazy(load) });

const routeTree = root.addChildren([
  page("/", () => import("@/pages/overview/Overview")),
  page("/traces", () => import("@/pages/traces/Traces")),
  page("/traces/$id", () => import("@/pages/trace/Trace")),
  page("/sessions", () => import("@/pages/sessions/Sessions")),
  page("/sessions/$id", () => import("@/pages/sessions/Session")),
  page("/users", () => import("@/pages/users/Users")),
  page("/topics", () => import("@/pages/topics/Topics")),
  page("/tools", () => import("@/pages/tools/Tools")),
  page("/monitors", () => import("@/pages/monitors/Monitors")),
  page("/dashboards", () => import("@/pages/dashboards/Dashboards")),
  page("/dashboards/$name", () => import("@/pages/dashboards/Dashboard")),
  page("/alerts", () => import("@/pages/alerts/Alerts")),
  page("/alerts/$id", () => import("@/pages/alerts/Alert")),
  page("/diagnose", () => import("@/pages/diagnose/Diagnose")),
  page("/findings", () => import("@/pages/findings/Findings")),
  page("/findings/$id", () => import("@/pages/findings/Finding")),
  page("/proofs/$id", () => import("@/pages/proof/ProofPage")),
  page("/diff", () => import("@/pages/diff/Diff")),
  page("/diff/$baseline/$candidate", () => import("@/pages/diff/TraceDiff")),
  page("/prompts", () => import("@/pages/prompts/Prompts")),
  page("/prompts/$name", () => import("@/pages/prompts/Prompt")),
  page("/playground", () => import("@/pages/playground/Playground")),
  page("/templates", () => import("@/pages/templates/ToPrompts")),
  page("/datasets", () => import("@/pages/datasets/Datasets")),
  page("/datasets/$name", () => import("@/pages/datasets/Dataset")),
  page("/experiments", () => import("@/pages/experiments/Experiments")),
  page("/experiments/$id", () => import("@/pages/experiments/Experiment")),
  page("/experiments/$baseline/compare/$candidate", () => import("@/pages/experiments/Comparison")),
  page("/reviews", () => import("@/pages/reviews/Queues").then(({ Queues }) => ({ default: Queues }))),
  page("/reviews/$name", () => import("@/pages/reviews/Queue").then(({ Queue }) => ({ default: Queue }))),
  page("/reviews/$name/review", () => import("@/pages/reviews/Review").then(({ Review }) => ({ default: Review }))),
  page("/bill", () => import("@/pages/bill/Bill")),
  page("/scores", () => import("@/pages/scores/Scores")),
  page("/sql", () => import("@/pages/sql/Sql")),
  page("/settings", () => import("@/pages/settings/Settings")),
  page("/account", () => import("@/pages/account/Account")),
  page("/join", () => import("@/pages/join/Join")),
]);

// These change the address, which the router reads as it is made.
moveUnderPrefix();
takeSingleSignOnFailure();

export const router = createRouter({
  routeTree,
  basepath: PREFIX || "/",
  parseSearch: parseView,
  stringifySearch: stringifyView,
  defaultPreload: "intent",
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: Crashed,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
