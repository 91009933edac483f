// Queues, and the people who review them.

import { expect, type BrowserContext, type Page } from "@playwright/test";
import { ask, CSRF, type Schemas } from "./api";
import { region } from "./page";

export async function put<Reply>(url: string, path: string, body: object): Promise<Reply> {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(`${url}/api/v1${path}`, { method: "PUT", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${path} failed: ${await reply.text()}`);
  return (await reply.json()) as Reply;
}

/** Makes a queue, and fills it with all the traces unless it draws a sample. */
export async function makeQueue(url: string, name: string, settings: Schemas["QueueSettings"]) {
  await put(url, `/queues/${name}`, settings);
  if (!settings.sample) await ask(url, `/queues/${name}/items`, { where: [] });
}

/** Signs two people in, each in a browser context of their own. After this the server answers no one else. */
export async function joinBoth(url: string, first: BrowserContext, second: BrowserContext) {
  const invite = (email: string, role: string) => ask<{ path: string }>(url, "/invitations", { email, role });
  const people = [
    { context: first, name: "First reviewer", invitation: await invite("first@example.com", "admin") },
    { context: second, name: "Second reviewer", invitation: await invite("second@example.com", "text") },
  ];
  for (const { context, name, invitation } of people) {
    const data = { token: invitation.path.split("#")[1], name, password: "a long password for tests" };
    const reply = await context.request.post(`${url}/api/v1/join`, { data, headers: CSRF });
    expect(reply.ok(), await reply.text()).toBe(true);
  }
}

export const part = (page: Page, name: string) => region(page, "Item").getByRole("group", { name, exact: true });

/** The number in the question that is shown, once it is none of those `seen`, to which it is added. */
export async function nextNumber(page: Page, seen: number[]) {
  const read = async () => Number(/\d+/.exec(await part(page, "Question").innerText())?.[0]);
  await expect.poll(async () => seen.includes(await read()), { intervals: [25] }).toBe(false);
  seen.push(await read());
  return seen.at(-1)!;
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

export const stat = (page: Page, label: string) =>
  page.locator("dl > div").filter({ has: page.getByText(label, { exact: true }) });
