// Numbered pages, for a list that is too long to keep in the browser.

import { useView } from "./view";

export const PAGE_SIZE = 50;

/** The page that the address names, from 1, or the nearest that a list of `total` rows has. */
export function usePage(total = Infinity) {
  const [view, change] = useView();
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const nearest = (page: number) => Math.min(last, Math.max(1, Math.trunc(page) || 1));
  const turnTo = (page: number) => change({ page: nearest(page) > 1 ? String(nearest(page)) : undefined });
  return { page: nearest(Number(view.page)), last, turnTo };
}

/** All the rows of a page. The server gives fewer than were asked for when they are large. */
export async function fetchPage<Row>(
  page: number,
  fetchRows: (range: { offset: number; limit: number }) => Promise<{ rows: Row[]; more: boolean }>,
) {
  const rows: Row[] = [];
  for (;;) {
    const reply = await fetchRows({ offset: (page - 1) * PAGE_SIZE + rows.length, limit: PAGE_SIZE - rows.length });
    rows.push(...reply.rows);
    if (!reply.more || reply.rows.length === 0 || rows.length === PAGE_SIZE) return rows;
  }
}
