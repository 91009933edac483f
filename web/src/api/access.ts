// The key that this browser holds. Its tabs share it, and so each is told when access changes.

const KEY = "tellwhy-key";

/** `refused` is the server's no longer taking the key, or beginning to need one. */
type Change = "signed-in" | "signed-out" | "refused";

const listeners: ((change: Change) => void)[] = [];
const tellThisTab = (change: Change) => listeners.forEach((listener) => listener(change));
const refusals = new BroadcastChannel("tellwhy-refusals");

export const onAccessChange = (listener: (change: Change) => void) => void listeners.push(listener);

export function authorization() {
  const key = localStorage.getItem(KEY);
  return key && `Bearer ${key}`;
}

export function signIn(key: string) {
  localStorage.setItem(KEY, key);
  tellThisTab("signed-in");
}

export function signOut() {
  localStorage.removeItem(KEY);
  tellThisTab("signed-out");
}

/** The key is kept, since it may be the only copy of one that another server at this address takes. */
export function reportRefusal() {
  refusals.postMessage(null);
  tellThisTab("refused");
}

refusals.onmessage = () => tellThisTab("refused");

addEventListener("storage", ({ key, newValue }) => {
  // Clearing the whole storage names no key.
  if (key === KEY || key === null) tellThisTab(newValue ? "signed-in" : "signed-out");
});

// A page that the Back button restores has missed the events of the time between.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) tellThisTab(authorization() ? "signed-in" : "signed-out");
});
