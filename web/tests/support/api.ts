import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import type { components } from "../../src/api/schema";

export type Schemas = components["schemas"];

/** The server takes a session's cookie only with this. */
export const CSRF = { "x-tellwhy-csrf": "1" };

/** Asks the API, which first settles all that was sent. With a body it is a POST. */
export async function ask<Reply>(url: string, path: string, body?: object, key?: string): Promise<Reply> {
  const reply = await fetch(`${url}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { ...(body && { "Content-Type": "application/json" }), ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`${path} failed: ${await reply.text()}`);
  return (await reply.json()) as Reply;
}

export async function changeSettings(url: string, patch: object, key?: string) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(`${url}/api/v1/settings`, { method: "PATCH", headers, body: JSON.stringify(patch) });
  if (!reply.ok) throw new Error(`the settings were refused: ${await reply.text()}`);
}

/** Gives the page's browser a session, without the form. */
export async function startSession(
  page: Page,
  url: string,
  data: { key: string } | { email: string; password: string },
) {
  await page.request.post(`${url}/api/v1/sign-in`, { data, headers: CSRF, failOnStatusCode: true });
}

/** The web app does not wait for spans to settle, so a test does before it opens a page. */
export const settle = (url: string) => ask(url, "/traces?limit=0");

/** The demo's alert, the two traces that show its cause, a session and its proof. It waits until the alert is raised. */
export async function incidentOf(url: string) {
  for (;;) {
    const { alerts } = await ask<Schemas["AlertList"]>(url, "/alerts");
    const id = alerts.find(({ kind }) => kind === "quality_drop")?.id;
    if (id) {
      const cause = (await ask<Schemas["Alert"]>(url, `/alerts/${id}`)).diagnosis?.causes[0];
      if (!cause?.evidence) throw new Error("the demo's alert has no evidence");
      const { dimensions } = await ask<Schemas["TraceView"]>(url, `/traces/${cause.evidence.candidate}`);
      const { findings } = await ask<Schemas["FindingList"]>(url, "/findings");
      const proof = findings.find(({ kind }) => kind === "proof")?.id;
      return { id, evidence: cause.evidence, session: dimensions.session_id, proof };
    }
    await setTimeout(500);
  }
}
