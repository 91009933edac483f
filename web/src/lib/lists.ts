export const sum = <T>(items: readonly T[], of: (item: T) => number | string | null | undefined) =>
  items.reduce((total, item) => total + Number(of(item) ?? 0), 0);

export const greatest = <T>(items: readonly T[], of: (item: T) => number | string | null | undefined) =>
  items.reduce((most, item) => Math.max(most, Number(of(item) ?? 0)), 0);

export const unique = <T>(items: readonly T[]) => [...new Set(items)];
