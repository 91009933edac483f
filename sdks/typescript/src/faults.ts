// A fault in tracing is reported, once, and never reaches the application.

const reported = new Set<string>();

export function warnOnce(message: string): void {
  if (reported.has(message) || reported.size >= 256) return;
  reported.add(message);
  process.emitWarning(message, "tellwhy");
}

export function quietly(what: string, record: () => void): void {
  try {
    record();
  } catch (error) {
    // The message could hold the very text that is to be kept private.
    warnOnce(`${what} was left out: ${error instanceof Error ? error.name : typeof error}`);
  }
}
