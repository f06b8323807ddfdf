import type { Direction, GraphNode, Group, Reach, Unknown } from "../api/types";
import type { Arrow, Box, Picture } from "../diagram/picture";
import { kindOf, typeName } from "../parts/kinds";
import { clip, count, spoken } from "../parts/words";

/** A column holds at most this many boxes. More nodes than that are summed up by service. */
const columnRoom = 7;
const labelRoom = 26;

export const groupID = (g: Pick<Group, "distance" | "service">): string => `${g.distance}:${g.service}`;
export const serviceName = (service?: string): string => service || "shared";

/** Says what a group holds, as "3 endpoints" or "12 symbols". */
export function contents(g: Group): string {
  const [type, ...others] = Object.keys(g.types);
  const one = others.length ? "symbol" : typeName(type ?? "");
  return count(g.count, one, one.endsWith("s") ? `${one}es` : one.endsWith("y") && one !== "config key" ? `${one.slice(0, -1)}ies` : undefined);
}

/** The catalog's word is not the source's proof. */
export const isProven = (edgeType: string): boolean => edgeType !== "DECLARED";

function nodeBox(n: GraphNode, column: number, look: Box["look"]): Box {
  const name = n.name || n.id;
  const cut = name.length <= 20 ? -1 : Math.max(name.lastIndexOf("."), name.indexOf(" "));
  const lines = cut > 0 && n.type !== "topic" && n.type !== "external" ? [name.slice(0, cut), name.slice(cut).trim()] : [name];
  return { id: n.id, label: lines.map((line) => clip(line, labelRoom)).join("\n"), title: n.service ? `${name} (${n.service})` : name, look, kind: kindOf(n.type), column };
}

/** Draws a search to some depth, with impact flowing from left to right. */
export function pictureOf(reach: Reach, direction: Direction, depth: number, unknowns: Unknown[]): Picture {
  const way = direction === "dependencies" ? -1 : 1, seed = reach.seeds[0];
  const boxes = [nodeBox(seed, 0, "seed")], arrows = new Map<string, Arrow>();
  // For each node and group, the box that stands for it.
  const standsFor = new Map<string, string>();
  const join = (from: string | undefined, to: string, title: string, proven = true) => {
    const id = `${from} ${to}`;
    if (from) arrows.set(id, { id, from: way > 0 ? from : to, to: way > 0 ? to : from, line: proven ? "proven" : "unproven", title });
  };
  for (const [distance, groups] of Map.groupBy(reach.groups.filter((g) => g.distance <= depth), (g) => g.distance)) {
    const column = way * distance;
    const nearer = (g: Group) => g.after.map((service) => standsFor.get(groupID({ distance: distance - 1, service })));
    const sourceOf = (id: string, g: Group) => (distance === 1 ? [seed.id] : standsFor.has(id) ? [standsFor.get(id)] : nearer(g));
    const whole = groups.length > columnRoom ? groups.slice(0, columnRoom - 1) : groups, rest = groups.slice(whole.length);
    let spare = columnRoom - groups.length;
    for (const g of whole.toReversed()) {
      if (g.count === 1 || g.count - 1 <= spare) {
        spare -= g.count - 1;
        for (const n of g.nodes) {
          boxes.push(nodeBox(n, column, seed.service && n.service && n.service !== seed.service ? "entry" : "plain"));
          standsFor.set(n.id, n.id);
          join(sourceOf(n.via.from, g).find(Boolean), n.id, spoken(n.via.type), isProven(n.via.type));
        }
      } else sumUp([g], groupID(g), `${contents(g)}\n${clip(serviceName(g.service), labelRoom)}`);
    }
    if (rest[0]) sumUp(rest, groupID(rest[0]), `${count(rest.reduce((n, g) => n + g.count, 0), "symbol")}\n${count(rest.length, "more service")}`);

    function sumUp(members: Group[], id: string, label: string) {
      boxes.push({ id, label, title: label.replace("\n", " in "), look: "summary", column });
      for (const g of members) {
        for (const key of [groupID(g), ...g.nodes.map((n) => n.id)]) standsFor.set(key, id);
        for (const from of [...g.through.flatMap((through) => sourceOf(through, g)), ...nearer(g)]) join(from, id, "reaches");
      }
    }
  }
  for (const [holder, held] of Map.groupBy(unknowns, (u) => (u.node === seed.id ? seed.id : standsFor.get(u.node ?? "")))) {
    const at = boxes.find((box) => box.id === holder), id = `unknown:${holder}`;
    if (!at) continue;
    const label = held.length > 1 ? `? ${count(held.length, "unknown")}` : `? ${spoken(held[0]?.code ?? "")}`;
    boxes.push({ id, label, title: label, look: "unknown", column: (at.column ?? 0) + way });
    join(at.id, id, "unknown", false);
  }
  return { boxes, arrows: [...arrows.values()] };
}

/** The boxes and arrows that lead from the seed to a box. */
export function leadingTo({ arrows }: Picture, id: string, direction: Direction): Set<string> {
  const lit = new Set([id]);
  for (const at of lit) {
    for (const a of arrows) if (at === (direction === "dependencies" ? a.from : a.to)) lit.add(a.id).add(a.from).add(a.to);
  }
  return lit;
}
