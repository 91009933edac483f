// Signing in and out. The session is a cookie that only the server can read.

import { reportChange, reportEnd } from "./access";
import { SERVER_URL } from "./address";
import { api, client, dataOf } from "./client";

export const useSignInWays = () => api.useQuery("get", "/api/v1/sign-in");

export async function signIn(body: { email: string; password: string } | { key: string }) {
  dataOf(await client.POST("/api/v1/sign-in", { body }));
  reportChange("signed-in");
}

export async function signOut() {
  dataOf(await client.POST("/api/v1/sign-out"));
  reportEnd("signed-out");
}

/** The link that begins single sign-on, and ends at the app's address `next`. */
export const singleSignOnUrl = (next: string) => `${SERVER_URL}/api/v1/sso/start?${new URLSearchParams({ next })}`;
