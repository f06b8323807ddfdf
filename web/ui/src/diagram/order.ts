// Orders each column of a layered picture so that few arrows cross.

/** Here y is the place in the column. */
export interface Ordered { y: number; band: string; left: Set<Ordered>; right: Set<Ordered> }

const renumber = (column: Ordered[]) => column.forEach((s, i) => (s.y = i));

/** Improves the given order, then some shuffled ones, and keeps the best. The same picture always gets the same order. */
export function untangle(columns: Ordered[][], bandNames: string[]): void {
  const sortBy = (column: Ordered[], key: (s: Ordered) => number) => {
    const keys = new Map(column.map((s) => [s, s.left.size + s.right.size ? key(s) : 1e9]));
    renumber(column.sort((a, b) => bandNames.indexOf(a.band) - bandNames.indexOf(b.band) || (keys.get(a) ?? 0) - (keys.get(b) ?? 0)));
  };
  const middle = (s: Ordered, near: Set<Ordered>) => (near.size ? [...near].reduce((total, other) => total + other.y, 0) / near.size : s.y);
  const pairs = columns.reduce((total, column) => total + column.reduce((n, s) => n + s.left.size + s.right.size, 0) ** 2, 1);
  let seed = 1, best = { cost: Infinity, columns };
  columns.forEach(renumber);
  for (let attempt = 0; attempt < Math.min(40, 800_000 / pairs) && best.cost > 0; attempt++) {
    if (attempt > 0) {
      for (const column of columns) sortBy(column, () => (seed = (seed * 48271) % 2147483647));
      for (let sweep = 0; sweep < 6; sweep++) {
        for (const column of sweep % 2 ? columns.toReversed() : columns) sortBy(column, (s) => middle(s, sweep % 2 ? s.right : s.left));
      }
    }
    for (let round = 0; round < 6; round++) for (const column of columns) sift(column, round % 2 === 0);
    const cost = crossings(columns);
    if (cost < best.cost) best = { cost, columns: columns.map((column) => [...column]) };
  }
  best.columns.forEach((column, i) => renumber(Object.assign(columns[i] ?? [], column)));
}

/** Moves each member in turn to the best place in its band. Ties go up or down by turns, which leads out of many a dead end. */
function sift(column: Ordered[], tiesDown: boolean): void {
  for (const s of column.filter((one) => one.left.size + one.right.size)) {
    column.splice(s.y, 1);
    let best = { at: s.y, saved: -Infinity }, saved = 0;
    for (let at = 0; at <= column.length; at++) {
      const passed = column[at], allowed = at === s.y || passed?.band === s.band || column[at - 1]?.band === s.band;
      if (allowed && (saved > best.saved || (saved === best.saved && tiesDown))) best = { at, saved };
      if (!passed) break;
      for (const a of s.left) for (const b of passed.left) saved += Math.sign(a.y - b.y);
      for (const a of s.right) for (const b of passed.right) saved += Math.sign(a.y - b.y);
    }
    column.splice(best.at, 0, s);
    renumber(column);
  }
}

function crossings(columns: Ordered[][]): number {
  let total = 0;
  for (const column of columns) {
    const arrows = column.flatMap((from) => [...from.right].map((to) => ({ from: from.y, to: to.y })));
    for (const a of arrows) for (const b of arrows) if (a.from < b.from && a.to > b.to) total++;
  }
  return total;
}
