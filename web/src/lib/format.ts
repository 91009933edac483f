type Maybe<T> = T | null | undefined;

export const NONE = "–";

const numbers = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat("en-US", options);
const whole = numbers({ maximumFractionDigits: 0 });
const short = numbers({ notation: "compact", maximumFractionDigits: 1 });
const threeDigits = numbers({ maximumSignificantDigits: 3 });
const dollars = numbers({ style: "currency", currency: "USD" });
const smallDollars = numbers({ style: "currency", currency: "USD", maximumSignificantDigits: 3 });
const share = numbers({ style: "percent", maximumFractionDigits: 1 });

export const count = (value: Maybe<number>) => (value == null ? NONE : whole.format(value));

export const compact = (value: Maybe<number>) => (value == null ? NONE : short.format(value));

export const percent = (value: Maybe<number>) => (value == null || isNaN(value) ? NONE : share.format(value));

export const score = (value: Maybe<number>) => (value == null ? NONE : value.toFixed(2));

export const plural = (amount: number, noun: string) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** Most calls cost under a cent, so an amount below a dollar keeps three digits. */
export function money(amount: Maybe<string | number>) {
  if (amount == null) return NONE;
  const value = Number(amount);
  if (Math.abs(value) >= 1) return dollars.format(value);
  return smallDollars.format(value).replace(/\.\d$/, "$&0");
}

export function duration(ms: Maybe<number>) {
  if (ms == null) return NONE;
  const size = Math.abs(ms);
  if (size < 999.5) return `${threeDigits.format(ms)} ms`;
  if (size < 120_000) return `${threeDigits.format(ms / 1000)} s`;
  if (size < 7_200_000) return `${threeDigits.format(ms / 60_000)} min`;
  return `${threeDigits.format(ms / 3_600_000)} h`;
}

/** A time that is only a guess. */
export function roughly(seconds: number) {
  if (seconds < 90) return plural(Math.max(1, Math.round(seconds)), "second");
  return seconds < 5400 ? plural(Math.round(seconds / 60), "minute") : plural(Math.round(seconds / 3600), "hour");
}

/** A change. One that rounds to nothing has no sign. */
export function signed(value: number, format: (value: number) => string) {
  const size = format(Math.abs(value));
  return size === format(0) ? size : `${value < 0 ? "−" : "+"}${size}`;
}

const times = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat("en-US", { hourCycle: "h23", ...options });
  return (time: string | number) => format.format(new Date(time));
};
export const clock = times({ hour: "2-digit", minute: "2-digit" });
export const clockSeconds = times({ hour: "2-digit", minute: "2-digit", second: "2-digit" });
export const day = times({ month: "short", day: "numeric" });
export const moment = (time: string | number) => `${day(time)}, ${clock(time)}`;

/** From one time to another, with the day once if it is the same. */
export function stretch(since: number, until: number) {
  const time = until - since < 60_000 ? clockSeconds : clock;
  return `${day(since)}, ${time(since)} – ${day(until) === day(since) ? "" : `${day(until)}, `}${time(until)}`;
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** `error_rate` as "Error rate". */
export const title = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const shortId = (id: string) => id.slice(0, 8);

export const shortened = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most)}…`.toWellFormed() : text;

/** Any JSON value as text, with a string left as it is. */
export const plain = (value: unknown) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
