import { shortened } from "@/lib/format";

// Each browser also claims to be those after it, and so does each system.
const BROWSERS = {
  Edge: /Edg\w*\//,
  Opera: /OPR\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = { Android: /Android/, iOS: /iPhone|iPad/, macOS: /Mac OS/, Windows: /Windows/, Linux: /Linux/ };

/** Such as "Firefox on Linux". */
export function browserName(userAgent: string) {
  const firstOf = (names: Record<string, RegExp>) => Object.keys(names).find((name) => names[name]?.test(userAgent));
  const browser = firstOf(BROWSERS);
  const system = firstOf(SYSTEMS);
  if (!browser) return shortened(userAgent, 40) || "Unknown";
  return system ? `${browser} on ${system}` : browser;
}
