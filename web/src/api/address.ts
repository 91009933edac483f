// Where the server is. Under `--base-path` it says so in the page's <base> tag.

/** Such as `/tw`. It is empty at the root of a host. */
export const PREFIX = new URL(document.baseURI).pathname.replace(/\/$/, "");

export const SERVER_URL = location.origin + PREFIX;

/** The page's path and query without the prefix, so that it stays valid if the server moves. */
export const currentAddress = () => (location.pathname.slice(PREFIX.length) || "/") + location.search;

/** The server also answers without the prefix, for a proxy that strips it. The router knows only paths that have it. */
export function moveUnderPrefix() {
  const { pathname, search, hash } = location;
  if (!`${pathname}/`.startsWith(`${PREFIX}/`)) history.replaceState(null, "", PREFIX + pathname + search + hash);
}
