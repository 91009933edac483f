// Lays a directed graph out in rows, from the top down, by Sugiyama's method. Nodes are in the even rows. An edge has a
// slot of its own in each row that it crosses, so no edge runs through a node and no label covers another.

import { greatest, sum, unique } from "@/lib/lists";

export const NODE_HEIGHT = 28;
/** From the middle of a row to that of the next. */
const ROW_PITCH = 52;
const GAP = 12;
const MARGIN = 16;
/** How far a loop reaches out to the right of its node. */
const LOOP_REACH = 24;
const ARROW_LENGTH = 8;
const LABEL_HEIGHT = 18;
const SWEEPS = 8;

export interface GraphEdge {
  from: string;
  to: string;
  /** Heavier edges are kept straighter, and pointing down. */
  weight: number;
  labelWidth: number;
}

interface Point {
  x: number;
  y: number;
}

/** A node, or the place where an edge crosses a row. */
interface Slot {
  row: number;
  x: number;
  width: number;
  /** Kept free on its right, for a loop and its label. */
  loopRoom: number;
  /** What it is joined to in the rows above and below. */
  links: { slot: Slot; weight: number }[];
}

interface Layout<Edge> {
  width: number;
  height: number;
  /** Each point is a middle. */
  nodes: (Point & { name: string; width: number })[];
  /** A curve is an SVG path that stops short of its node, by the length of an arrow's head. */
  edges: { edge: Edge; curve: string; label: Point }[];
}

/** `ends` are the nodes that go in the last row. */
export function layOut<Edge extends GraphEdge>(
  edges: Edge[],
  ends: string[],
  widthOf: (name: string) => number,
): Layout<Edge> {
  const slots: Slot[] = [];
  function addSlot(row: number, width: number) {
    const slot: Slot = { row, width, x: 0, loopRoom: 0, links: [] };
    slots.push(slot);
    return slot;
  }
  const nodes = new Map([...ranksOf(edges, ends)].map(([name, rank]) => [name, addSlot(2 * rank, widthOf(name))]));

  const routes = edges.map((edge) => {
    const from = nodes.get(edge.from)!;
    const to = nodes.get(edge.to)!;
    if (from === to) {
      from.loopRoom = LOOP_REACH + edge.labelWidth;
      return { edge, route: [from] };
    }
    const route = [from];
    const direction = Math.sign(to.row - from.row);
    for (let row = from.row + direction; row !== to.row + direction; row += direction) {
      const previous = route.at(-1)!;
      const slot = row === to.row ? to : addSlot(row, previous === from ? edge.labelWidth : 0);
      previous.links.push({ slot, weight: edge.weight });
      slot.links.push({ slot: previous, weight: edge.weight });
      route.push(slot);
    }
    return { edge, route };
  });

  const rows = Array.from({ length: greatest(slots, ({ row }) => row) + 1 }, (_, index) =>
    slots.filter(({ row }) => row === index),
  );
  arrange(rows);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const { route } of routes) straighten(route.slice(1, -1), rows);
  }
  const left = Math.min(...slots.map(({ x, width }) => x - width / 2));
  for (const slot of slots) slot.x += MARGIN - left;

  return {
    width: greatest(slots, ({ x, width, loopRoom }) => x + width / 2 + loopRoom) + MARGIN,
    height: greatest(slots, yOf) + NODE_HEIGHT / 2 + MARGIN,
    nodes: [...nodes].map(([name, slot]) => ({ name, x: slot.x, y: yOf(slot), width: slot.width })),
    edges: routes.map(({ edge, route }) => ({ edge, ...(route.length === 1 ? loopOf(route[0]!) : lineOf(route)) })),
  };
}

const yOf = ({ row }: Slot) => MARGIN + NODE_HEIGHT / 2 + row * ROW_PITCH;

/** Each node's rank. The ends of an edge differ in rank, and the lightest edge of a cycle is the one that points up. */
function ranksOf(edges: GraphEdge[], ends: string[]) {
  const names = unique(edges.flatMap(({ from, to }) => [from, to]));
  const above = new Map(names.map((name) => [name, new Set<string>()]));
  function isAbove(upper: string, lower: string) {
    // A set's iterator also visits what is added on the way.
    const reached = new Set([lower]);
    for (const name of reached) above.get(name)!.forEach((next) => reached.add(next));
    return reached.has(upper);
  }
  for (const { from, to } of edges.toSorted((a, b) => b.weight - a.weight)) {
    if (from === to) continue;
    if (isAbove(to, from)) above.get(from)!.add(to);
    else above.get(to)!.add(from);
  }

  const ranks = new Map<string, number>();
  function rankOf(name: string): number {
    if (!ranks.has(name)) ranks.set(name, Math.max(-1, ...[...above.get(name)!].map(rankOf)) + 1);
    return ranks.get(name)!;
  }
  const last = greatest(names, (name) => rankOf(name) + Number(!ends.includes(name)));
  return new Map(names.map((name) => [name, ends.includes(name) ? last : rankOf(name)]));
}

/** Orders each row so that few edges cross, and then moves each slot towards those that it is joined to. */
function arrange(rows: Slot[][]) {
  for (const row of rows) place(row, () => 0);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const isDownward = sweep % 2 === 0;
    for (const row of isDownward ? rows : rows.toReversed()) {
      const pull = (slot: Slot) =>
        middleOf(slot.links.filter((link) => link.slot.row < slot.row === isDownward)) ?? slot.x;
      row.sort((a, b) => pull(a) - pull(b));
      place(row, pull);
    }
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of rows) place(row, (slot) => middleOf(slot.links) ?? slot.x);
  }
}

function middleOf(links: Slot["links"]) {
  if (links.length === 0) return undefined;
  return sum(links, ({ slot, weight }) => slot.x * weight) / sum(links, ({ weight }) => weight);
}

/** Puts a row's slots as near to where they want to be as their order allows. Those that would overlap move as one. */
function place(row: Slot[], wanted: (slot: Slot) => number) {
  const blocks: { members: { slot: Slot; offset: number }[]; shift: number }[] = [];
  let edge = 0;
  for (const slot of row) {
    const offset = edge + slot.width / 2;
    edge += slot.width + slot.loopRoom + GAP;
    let block = { members: [{ slot, offset }], shift: wanted(slot) - offset };
    while (blocks.length > 0 && blocks.at(-1)!.shift > block.shift) {
      const members = [...blocks.pop()!.members, ...block.members];
      block = { members, shift: sum(members, ({ slot, offset }) => wanted(slot) - offset) / members.length };
    }
    blocks.push(block);
  }
  for (const { members, shift } of blocks) {
    for (const { slot, offset } of members) slot.x = offset + shift;
  }
}

/** Lines up an edge's slots, in stretches that are as long as their neighbours leave room for. */
function straighten(crossings: Slot[], rows: Slot[][]) {
  const stretches: { slots: Slot[]; least: number; most: number }[] = [];
  for (const slot of crossings) {
    const row = rows[slot.row]!;
    const left = row[row.indexOf(slot) - 1];
    const right = row[row.indexOf(slot) + 1];
    const least = left ? left.x + (left.width + slot.width) / 2 + left.loopRoom + GAP : -Infinity;
    const most = right ? right.x - (right.width + slot.width) / 2 - GAP : Infinity;
    const last = stretches.at(-1);
    if (last && least <= last.most && most >= last.least) {
      last.slots.push(slot);
      last.least = Math.max(last.least, least);
      last.most = Math.min(last.most, most);
    } else {
      stretches.push({ slots: [slot], least, most });
    }
  }
  for (const { slots, least, most } of stretches) {
    const middle = sum(slots, ({ x }) => x) / slots.length;
    for (const slot of slots) slot.x = Math.min(most, Math.max(least, middle));
  }
}

/** Where an edge meets a node. Those on one side are spread along it, in the order in which they arrive. */
function portOf(node: Slot, next: Slot, clearance: number): Point {
  const onSide = node.links.map(({ slot }) => slot).filter(({ row }) => row === next.row);
  const place = onSide.sort((a, b) => a.x - b.x).indexOf(next);
  return {
    x: node.x + node.width * ((place + 1) / (onSide.length + 1) - 0.5),
    y: yOf(node) + Math.sign(next.row - node.row) * (NODE_HEIGHT / 2 + clearance),
  };
}

function lineOf(route: Slot[]) {
  const crossings = route.slice(1, -1);
  const first = crossings[0]!;
  const direction = Math.sign(first.row - route[0]!.row);
  let at = portOf(route[0]!, first, 0);
  let curve = `M${at.x},${at.y}`;
  function bendTo({ x, y }: Point) {
    const half = (at.y + y) / 2;
    curve += `C${at.x},${half} ${x},${half} ${x},${y}`;
    at = { x, y };
  }
  for (const slot of crossings) {
    // It runs straight while it is level with a node or a label.
    const straight = (direction * (slot.row % 2 === 0 ? NODE_HEIGHT : LABEL_HEIGHT / 2)) / 2;
    bendTo({ x: slot.x, y: yOf(slot) - straight });
    bendTo({ x: slot.x, y: yOf(slot) + straight });
  }
  const end = portOf(route.at(-1)!, crossings.at(-1)!, ARROW_LENGTH);
  bendTo(end);
  return { curve, label: { x: first.x, y: yOf(first) } };
}

function loopOf(node: Slot) {
  const x = node.x + node.width / 2;
  const y = yOf(node);
  const far = x + LOOP_REACH * 1.2;
  return {
    curve: `M${x},${y - 8}C${far},${y - 12} ${far},${y + 8} ${x + ARROW_LENGTH},${y + 8}`,
    label: { x: x + (LOOP_REACH + node.loopRoom) / 2, y },
  };
}
