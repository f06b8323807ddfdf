// A layered layout, left to right. Dagre chooses the columns. What is added here keeps
// forty services readable on one screen: arrows to one target share a lane through the columns that they cross, and
// the columns are packed to one height, in a band for each group.
import { graphlib, layout as dagre } from "@dagrejs/dagre";
import { untangle } from "./order";
import type { Arrow, Box, Picture } from "./picture";

export interface Point { x: number; y: number }
export interface Size { width: number; height: number }
/** Its point is its centre. */
export type Frame = Point & Size;
export interface Layout {
  frames: Map<string, Frame>;
  /** Each arrow's ends, with the control points of a quadratic spline between them. */
  routes: Map<string, Point[]>;
  bands: Map<string, Frame>;
}

/** A box, or a lane's way through one column. */
interface Slot extends Frame { id: string; column: number; band: string; lane: boolean; left: Set<Slot>; right: Set<Slot> }

const bandMargin = { top: 30, side: 14, gap: 10 };
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

export function layOut({ boxes, arrows }: Picture, sizeOf: (box: Box) => Size, aspect: number): Layout {
  const linked = new Set(arrows.flatMap((a) => [a.from, a.to]));
  const bars = boxes.filter((box) => box.look === "bar");
  const loose = boxes.filter((box) => box.look !== "bar" && !linked.has(box.id));
  const columnOf = chooseColumns(boxes.filter((box) => linked.has(box.id)), arrows);
  const slots = new Map<string, Slot>();
  const slot = (id: string, column: number, band: string, size?: Size): Slot => {
    const found = slots.get(id) ?? { id, column, band, x: 0, y: 0, width: 0, height: 0, ...size, lane: !size, left: new Set(), right: new Set() };
    slots.set(id, found);
    return found;
  };
  for (const box of boxes) if (linked.has(box.id)) slot(box.id, columnOf.get(box.id) ?? 0, box.band ?? "", sizeOf(box));

  const chains = new Map<Arrow, Slot[]>();
  for (const arrow of arrows) {
    const from = slots.get(arrow.from), to = slots.get(arrow.to);
    if (!from || !to) continue;
    const chain = [from], step = Math.sign(to.column - from.column);
    for (let column = from.column + step; column !== to.column; column += step) chain.push(slot(`${column} ${arrow.line} ${to.id}`, column, to.band));
    chain.push(to);
    chain.reduce((a, b) => {
      const [left, right] = step > 0 ? [a, b] : [b, a];
      left.right.add(right);
      right.left.add(left);
      return b;
    });
    chains.set(arrow, chain);
  }

  // What has no arrow goes at the foot of its band's shortest column.
  const columnCount = Math.max(1, ...[...columnOf.values()].map((column) => column + 1), Math.ceil(Math.sqrt(loose.length / 3)));
  for (const box of loose) {
    const load = Array.from({ length: columnCount }, (_, column) => sum([...slots.values()].filter((s) => s.column === column && s.band === (box.band ?? "")).map((s) => s.height + 8)));
    slot(box.id, load.indexOf(Math.min(...load)), box.band ?? "", sizeOf(box));
  }
  const bandNames = [...new Set(boxes.filter((box) => box.look !== "bar").map((box) => box.band ?? ""))];
  const columns = Array.from({ length: columnCount }, (_, column) => [...slots.values()].filter((s) => s.column === column)
    .sort((a, b) => bandNames.indexOf(a.band) - bandNames.indexOf(b.band)));
  untangle(columns, bandNames);

  const leastGap = arrows.some((a) => a.label) ? 250 : columnCount <= 4 ? 90 : 46;
  let width = 0;
  for (const column of columns) {
    // The more arrows pass between two columns, the more room they get.
    const gap = width && leastGap + Math.min(70, 1.4 * sum(column.map((s) => s.left.size)));
    const widest = Math.max(0, ...column.map((s) => s.width));
    for (const s of column) Object.assign(s, { width: widest, x: width + gap + widest / 2 });
    width += gap + widest;
  }
  const { bands, height } = stack(columns, bandNames, width, width / aspect);
  const frames = new Map<string, Frame>([...slots].filter(([, s]) => !s.lane));
  bars.forEach((bar, i) => frames.set(bar.id, { x: -50 - 46 * i, y: height / 2, width: 34, height: Math.max(height, sizeOf(bar).width) }));
  return { frames, bands, routes: route(chains) };
}

function chooseColumns(boxes: Box[], arrows: Arrow[]): Map<string, number> {
  const graph = new graphlib.Graph().setGraph({ rankdir: "LR" });
  if (boxes.some((box) => box.column === undefined)) {
    for (const box of boxes) graph.setNode(box.id, { width: 1, height: 1 });
    for (const [from, to] of forwards(arrows)) graph.setEdge(from, to, {});
    dagre(graph);
  }
  const xs = boxes.map((box) => box.column ?? (graph.node(box.id) as Point).x);
  const distinct = [...new Set(xs)].sort((a, b) => a - b);
  return new Map(boxes.map((box, i) => [box.id, distinct.indexOf(xs[i] ?? 0)]));
}

/** Of two arrows that oppose each other, turns the one that leaves the more used box, so that what is shared stays on the right. */
function forwards(arrows: Arrow[]): [string, string][] {
  const used = Map.groupBy(arrows, (a) => a.to);
  const turned = (a: Arrow) => used.get(a.from)?.some((b) => b.from === a.to) && (used.get(a.from)?.length ?? 0) > (used.get(a.to)?.length ?? 0);
  return arrows.map((a) => (turned(a) ? [a.to, a.from] : [a.from, a.to]));
}

/** Gives each slot its height in the picture: as near its neighbours as its column and band allow. */
function stack(columns: Slot[][], bandNames: string[], width: number, wanted: number): { bands: Map<string, Frame>; height: number } {
  const room = (s: Slot, spread: number) => (s.lane ? 8 : s.height + 8) * spread;
  const tallest = (name: string) => Math.max(...columns.map((column) => sum(column.filter((s) => s.band === name).map((s) => room(s, 1)))));
  const stretch = Math.max(1, Math.min(1.5, wanted / sum(bandNames.map((name) => tallest(name) + (name ? bandMargin.top : 0)))));
  const bands = new Map<string, Frame>(), runs: { slots: Slot[]; top: number; height: number }[] = [];
  let top = 0;
  for (const name of bandNames) {
    const height = tallest(name) * stretch, margin = name ? bandMargin.top : 0;
    if (name) bands.set(name, { x: width / 2, y: top + (height + margin + 6) / 2, width: width + 2 * bandMargin.side, height: height + margin + 6 });
    runs.push(...columns.map((column) => ({ slots: column.filter((s) => s.band === name), top: top + margin, height })));
    top += height + (name ? margin + 6 + bandMargin.gap : 0);
  }
  for (let round = 0; round < 40; round++) {
    for (const run of round % 2 ? runs.toReversed() : runs) {
      const pull = (s: Slot) => {
        const near = [...s.left, ...s.right];
        const weights = near.map((other) => (other.lane && s.lane ? 6 : 1));
        if (round === 0) return run.top + run.height / 2;
        return near.length ? sum(near.map((other, i) => other.y * (weights[i] ?? 1))) / sum(weights) : s.y;
      };
      const spread = Math.min(1.5, run.height / sum(run.slots.map((s) => room(s, 1))));
      settle(run.slots.map((s) => ({ slot: s, want: pull(s), room: room(s, spread) })), run.top, run.height);
    }
  }
  return { bands, height: top - (bands.size ? bandMargin.gap : 0) };
}

/** Places slots in order, nearest to where they want to be, by pooling neighbours that would overlap. */
function settle(run: { slot: Slot; want: number; room: number }[], top: number, height: number): void {
  const pools: { shift: number; members: { slot: Slot; offset: number }[] }[] = [];
  let used = 0;
  for (const { slot, want, room } of run) {
    const offset = used + room / 2, pool = { shift: want - offset, members: [{ slot, offset }] };
    used += room;
    for (let last = pools.at(-1); last && last.shift > pool.shift; pools.pop(), last = pools.at(-1)) {
      pool.shift = (last.shift * last.members.length + pool.shift * pool.members.length) / (last.members.length + pool.members.length);
      pool.members.push(...last.members);
    }
    pools.push(pool);
  }
  for (const { shift, members } of pools) for (const { slot, offset } of members) slot.y = Math.max(top, Math.min(shift, top + height - used)) + offset;
}

function route(chains: Map<Arrow, Slot[]>): Map<string, Point[]> {
  // At each side of a box, every kind of line has a port of its own in each direction.
  const ports = new Map<string, string[]>();
  const sideOf = (chain: Slot[]) => Math.sign((chain.at(-1)?.column ?? 0) - (chain[0]?.column ?? 0)) || 1;
  for (const [arrow, chain] of chains) {
    const side = sideOf(chain), port = `${side} ${arrow.line}`;
    for (const key of [`${side} ${arrow.from}`, `${-side} ${arrow.to}`]) ports.set(key, [...new Set([...(ports.get(key) ?? []), port])].sort());
  }
  return new Map([...chains].map(([arrow, chain]) => {
    const side = sideOf(chain), points: Point[] = [];
    const edge = (s: Slot, way: number): Point => {
      const shared = ports.get(`${way} ${s.id}`) ?? [];
      const offset = s.lane ? 0 : (shared.indexOf(`${side} ${arrow.line}`) - (shared.length - 1) / 2) * Math.min(9, s.height / (shared.length + 1));
      return { x: s.x + (way * s.width) / 2, y: s.y + offset };
    };
    chain.reduce((a, b) => {
      const start = edge(a, side), end = edge(b, -side), reach = (end.x - start.x) * 0.36;
      points.push(start, { x: start.x + reach, y: start.y }, { x: end.x - reach * (b.lane ? 1 : 1.25), y: end.y });
      if (!b.lane) points.push({ x: end.x - 10 * side, y: end.y });
      points.push(end);
      return b;
    });
    return [arrow.id, points];
  }));
}
