// Changes of who is signed in. A browser's tabs share the session's cookie, and so each is told.

/** `refused` is the session's having ended, or the server's beginning to need one. */
type Change = "signed-in" | "signed-out" | "refused";

/** A tab says that the session has ended, or whom the server takes it for. */
type Message = { ended: Exclude<Change, "signed-in"> } | { caller: string };

const listeners: ((change: Change) => void)[] = [];
const tabs = new BroadcastChannel("tellwhy-access");
const tellOtherTabs = (message: Message) => tabs.postMessage(message);
let caller: string | undefined;

// Earlier versions kept a key here, where any script of the page could read it.
localStorage.removeItem("tellwhy-key");

export const onAccessChange = (listener: (change: Change) => void) => void listeners.push(listener);

/** Starts this tab afresh. */
export function reportChange(change: Change) {
  caller = undefined;
  listeners.forEach((listener) => listener(change));
}

/** Starts every tab afresh. */
export function reportEnd(ended: "signed-out" | "refused") {
  tellOtherTabs({ ended });
  reportChange(ended);
}

/** Other tabs learn of a sign-in from this, since single sign-on sets the cookie while the app is not running. */
export function reportCaller(name: string) {
  if (name !== caller) tellOtherTabs({ caller: name });
  caller = name;
}

tabs.onmessage = ({ data }: MessageEvent<Message>) => {
  if ("ended" in data) reportChange(data.ended);
  else if (data.caller !== caller) {
    reportChange("signed-in");
    // The other tabs have been told already.
    caller = data.caller;
  }
};

// A page that the Back button restores has missed the messages of the time between, which may include a sign-out.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) reportChange("signed-out");
});
