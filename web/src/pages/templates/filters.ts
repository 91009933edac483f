// The filters that tell a version's traces from those of its template's other versions.

import type { Schemas } from "@/api/client";
import { filterOn, quoted } from "@/filters/conditions";

type Template = Schemas["Template"];
type Version = Schemas["TemplateVersion"];

/** The most exact first. */
const METHODS = ["version", "release", "time"] as const;
export type Method = (typeof METHODS)[number];

/** A filter has at most 64 conditions, and each value of a list counts. */
const MOST_RELEASES = 20;

/** How to find a version's traces, if anything separates them. */
export function tracesOf(template: Template, version: Version) {
  for (const method of METHODS) {
    const own = filterBy(method, template, version);
    if (own) return { method, where: [...within(method, template), ...own] };
  }
  return undefined;
}

/** Two versions as cohorts. One method chooses both, so that no trace of other traffic falls in both. */
export function cohortsOf(template: Template, before: Version, version: Version) {
  for (const method of METHODS) {
    const baseline = filterBy(method, template, before);
    const candidate = filterBy(method, template, version);
    if (baseline && candidate) return { method, baseline, candidate, where: within(method, template) };
  }
  return undefined;
}

/** A release or a period has other traffic too. This leaves out as much of it as a filter can. */
function within(method: Method, { name, is_inferred, service }: Template): string[] {
  if (method === "version") return [];
  return [...(service ? [filterOn("service", service)] : []), ...(is_inferred ? [] : [filterOn("template", name)])];
}

function filterBy(method: Method, template: Template, version: Version): string[] | undefined {
  if (method === "version") return version.where.length > 0 ? version.where : undefined;
  const others = template.versions.filter((other) => other !== version);
  return method === "release" ? byRelease(version, others) : byTime(version, others);
}

function byRelease({ releases }: Version, others: Version[]) {
  if (releases.length === 0 || releases.length > MOST_RELEASES) return undefined;
  if (others.some((other) => other.releases.some((release) => releases.includes(release)))) return undefined;
  return [
    releases.length === 1 ? filterOn("release", releases[0]!) : `release in (${releases.map(quoted).join(", ")})`,
  ];
}

function byTime(version: Version, others: Version[]) {
  const { since, until } = periodOf(version);
  if (others.map(periodOf).some((other) => other.since < until && since < other.until)) return undefined;
  return [`since=${new Date(since).toISOString()}`, `until=${new Date(until).toISOString()}`];
}

/** `until` leaves out its own moment, so it is a millisecond after the last trace. */
const periodOf = ({ first_time, last_time }: Version) => ({
  since: Date.parse(first_time),
  until: Date.parse(last_time) + 1,
});
