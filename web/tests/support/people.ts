// Accounts for a test.

import { expect, type Page } from "@playwright/test";
import { CSRF, type Schemas } from "./api";
import { runCommand, type Server } from "./server";

export const PASSWORD = "a long password";

export interface Person {
  email: string;
  name: string;
}

export const ADMIN: Person = { email: "admin@example.com", name: "The admin" };
export const FIRST: Person = { email: "first@example.com", name: "First reviewer" };

/** Makes a link on the command line, with such flags as `--tenant`. */
export function invite({ data }: Server, { email }: Person, role: string, ...flags: string[]) {
  const printed = runCommand(["people", "invite", email, "--role", role, ...flags, "--json", "--data", data]);
  return JSON.parse(printed) as Schemas["InvitationLink"];
}

/** Makes an account, and signs the page's browser in to it. */
export async function joinAs(page: Page, server: Server, person: Person, role: string, ...flags: string[]) {
  const token = invite(server, person, role, ...flags).path.split("#")[1];
  const data = { token, name: person.name, password: PASSWORD };
  await page.request.post(`${server.url}/api/v1/join`, { data, headers: CSRF, failOnStatusCode: true });
}

export async function signInAs(page: Page, { email }: Person, password = PASSWORD) {
  await page.getByLabel("E-mail").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
}

/** The foot of the menu has this name, and then the project, any tenant and the role. */
export const expectCaller = (page: Page, { name }: Person, place: string) =>
  expect(page.getByRole("complementary")).toContainText(name + place);

export const expectSignedOut = (page: Page) => expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
