// Adds items to a dataset, and reads them.

import { ApiError, type Client } from "./client.js";
import { defaultClient } from "./setup.js";
import { isObject, toText, type Json } from "./values.js";

/** One case. It replaces the item that has its `id`, which by default is made from the input and the variables. */
export interface NewItem {
  input: unknown;
  expected?: unknown;
  id?: string;
  variables?: Json;
  metadata?: Json;
  /** Addresses or data URLs. */
  images?: readonly string[];
  split?: string | null;
  traceId?: string | null;
  /** Erasing this user or tenant removes it. */
  userId?: string;
  tenant?: string;
  /** What the server keeps in place of those two. A copy that has them is erased too. */
  erasureTags?: readonly string[];
}

export interface Item<Input = unknown> extends Required<Omit<NewItem, "userId" | "tenant">> {
  input: Input;
  /** What the server fills a prompt in with: `variables`, `input`, and the fields of `input`. */
  readonly allVariables: Json;
}

/** One version. Iterating reads its items, a page at a time. */
export interface Dataset<Input = unknown> extends AsyncIterable<Item<Input>> {
  name: string;
  version: number;
  split?: string;
  length: number;
}

export interface DatasetEdit {
  name: string;
  version: number;
  added: number;
  changed: number;
  unchanged: number;
  item_count: number;
}

interface StoredItem extends Omit<Item, "traceId" | "erasureTags" | "allVariables"> {
  trace_id: string | null;
  erasure_tags: string[];
  is_withheld: boolean;
}

interface Page {
  name: string;
  version: number;
  item_count: number;
  splits: Record<string, number>;
  items: StoredItem[];
  more: boolean;
}

const PAGE = 1000;

/** By default the latest version, which a later edit does not change. */
export async function dataset<Input = unknown>(
  name: string,
  options: { version?: number; split?: string; client?: Client } = {},
): Promise<Dataset<Input>> {
  const { split, client = defaultClient() } = options;
  const read = (query: Json) => client.ask<Page>("GET", ["datasets", name], { query: { split, ...query } });
  const { version, ...found } = await read({ version: options.version, limit: 1 });
  return {
    name: found.name,
    version,
    split,
    length: split === undefined ? found.item_count : (found.splits[split] ?? 0),
    async *[Symbol.asyncIterator]() {
      for (let offset = 0; ;) {
        const page = await read({ version, offset, limit: PAGE });
        for (const stored of page.items) yield itemOf(name, stored) as Item<Input>;
        if (!page.more) return;
        offset += page.items.length;
      }
    },
  };
}

function itemOf(name: string, stored: StoredItem): Item {
  if (stored.is_withheld) {
    const advice = `an admin can run \`tellwhy datasets share ${name}\``;
    throw new ApiError(`this key may not read all items of ${name}; for the role \`app\`, ${advice}`, 403);
  }
  const {
    id,
    input,
    expected,
    variables,
    metadata,
    images,
    split,
    trace_id: traceId,
    erasure_tags: erasureTags,
  } = stored;
  const value = { ...variables, input, ...(isObject(input) && !Array.isArray(input) && input) };
  // Not enumerable, so that the item can be copied and added again.
  const item = { id, input, expected, variables, metadata, images, split, traceId, erasureTags, allVariables: value };
  return Object.defineProperty(item, "allVariables", { enumerable: false });
}

/** Adds all in one new `version`, or none, and makes the dataset if it is new. */
export async function addItems(
  name: string,
  items: Iterable<NewItem>,
  options: { split?: string; client?: Client } = {},
): Promise<DatasetEdit> {
  const { split, client = defaultClient() } = options;
  // As a file, which may be far larger than other requests.
  const lines = Array.from(items, ({ traceId, userId, erasureTags, ...item }) => {
    return `${toText({ trace_id: traceId, user_id: userId, erasure_tags: erasureTags, ...item })}\n`;
  });
  return client.ask("POST", ["datasets", name, "file"], { query: { split }, body: lines.join("") });
}
