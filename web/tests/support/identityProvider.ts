// A real OpenID provider on loopback. Its own pages load a font from another host, so these replace them all.

import { generateKeyPairSync } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { listen } from "./http";

const CLIENT = { client_id: "tellwhy", client_secret: "the client's secret" };
const SCOPES = "openid email profile groups";
const HOUR = 3600;
const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const FORM = `<!doctype html><html lang="en"><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Account <input name="account"></label><button>Continue</button></form></html>`;

export interface Claims {
  name: string;
  email?: string;
  email_verified?: boolean;
  groups: string[];
}

/** `accounts` is read at each sign-in, so a test may change it. */
export async function startIdentityProvider(
  publicUrl: string,
  accounts: Record<string, Claims>,
  claimsIn: "the ID token" | "userinfo",
) {
  const { server, port, stop } = await listen();
  // To a browser this is another site than 127.0.0.1, as a real provider is, so the cookies' SameSite is tested.
  const issuer = `http://localhost:${port}`;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${publicUrl}/api/v1/sso/callback`] }],
    claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
    conformIdTokenClaims: claimsIn === "userinfo",
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...accounts[accountId] }) }),
    features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
    renderError: (context, error) => void (context.body = error),
    jwks: { keys: [KEY] },
    cookies: { keys: ["for tests"] },
    ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
  });

  async function interact(request: IncomingMessage, response: ServerResponse) {
    if (request.method === "GET") return void response.writeHead(200, { "Content-Type": "text/html" }).end(FORM);
    const accountId = new URLSearchParams(await text(request)).get("account") ?? "";
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope(SCOPES);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }
  const answer = provider.callback();
  server.on("request", (request, response) => {
    void (request.url?.startsWith("/interaction/") ? interact(request, response) : answer(request, response));
  });

  const flags = [
    ["--public-url", publicUrl],
    ["--oidc-issuer", issuer],
    ["--oidc-client-id", CLIENT.client_id],
    ["--oidc-client-secret", CLIENT.client_secret],
    ["--oidc-scopes", SCOPES],
  ];
  return { issuer, flags: flags.flat(), stop };
}
