// When single sign-on fails, the server sends the browser to `/?sign_in_error=CODE`.

import { onAccessChange } from "@/api/access";
import { createStore } from "@/lib/store";

const OTHER = "Single sign-on failed. The server’s log has the cause.";

const WORDS = new Map([
  ["no_role", "Your groups give you no role here. Ask an admin for one."],
  ["expired", "Signing in took too long. Try again."],
  ["email_taken", "Another account has your e-mail address, and your provider has not verified that it is yours."],
  ["no_email", "Your provider did not give your e-mail address, and an account needs one."],
]);

export const singleSignOnFailure = createStore<string | undefined>(undefined);

onAccessChange(() => singleSignOnFailure.set(undefined));

/** Takes the code out of the address, so that neither a reload nor the next sign-in brings it back. */
export function takeSingleSignOnFailure() {
  const url = new URL(location.href);
  const code = url.searchParams.get("sign_in_error");
  if (code === null) return;
  singleSignOnFailure.set(WORDS.get(code) ?? OTHER);
  url.searchParams.delete("sign_in_error");
  history.replaceState(null, "", url);
}
