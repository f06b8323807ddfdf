// What the map says of a system, apart from how it is drawn.
import { graphlib } from "@dagrejs/dagre";
import type { Link, Overview, ServiceMap, Via } from "../api/types";
import type { Arrow, Box, Line, Picture } from "../diagram/picture";
import { clip, count } from "../parts/words";

/** All the operations of one kind from one service to another. */
export interface Connection { id: string; from: string; to: string; via: Via; line: Line; external: boolean; links: Link[] }

export interface System {
  map: ServiceMap;
  connections: Connection[];
  /** For each service, how many others call it or send it messages. */
  users: Map<string, number>;
  hubs: string[];
  cycles: string[][];
  /** A service's name without the start and the end that nearly all share. */
  short: (name: string) => string;
  pattern: string;
}

export const filters = { http: "HTTP", rpc: "RPC", message: "Message", table: "Shared table", gateway: "Gateway", external: "External" };
export type Filter = keyof typeof filters;
export const filterOf = (c: Connection): Filter => (c.external ? "external" : (c.line as Filter));
export const viaName = (via: Via): string => ({ http: "HTTP", grpc: "gRPC", dubbo: "Dubbo", message: "message", table: "shared table", gateway: "gateway" })[via];

export const boxID = (name: string, external = false): string => `${external ? "external" : "service"}://${name}`;
/** Only calls that wait make a cycle: an event that answers a request is sound design. */
const isCall = (c: Connection) => !c.external && (c.line === "http" || c.line === "rpc");

export function understand(map: ServiceMap): System {
  const connect = (links: Link[], external: boolean) => [...Map.groupBy(links, (l) => `${l.from}>${l.to}>${l.via}${external ? ">external" : ""}`)].flatMap(([id, group]) =>
    group.slice(0, 1).map(({ from, to, via }): Connection => ({ id, from, to, via, line: via === "grpc" || via === "dubbo" ? "rpc" : via, external, links: group })));
  const connections = [...connect(map.links, false), ...connect(map.external, true)];
  const graph = new graphlib.Graph();
  for (const c of connections.filter(isCall)) graph.setEdge(c.from, c.to);
  const incoming = Map.groupBy(connections.filter((c) => isCall(c) || c.line === "message"), (c) => c.to);
  const users = new Map(map.services.map(({ name }) => [name, new Set(incoming.get(name)?.map((c) => c.from)).size]));
  const least = Math.max(4, (3 * graph.edgeCount()) / map.services.length);
  const hubs = [...users].filter(([, n]) => n >= least).sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const cycles = graphlib.alg.tarjan(graph).filter((members) => members.length > 1).map((members) => members.sort());
  return { map, connections, users, hubs, cycles, ...shorten(map.services.map((s) => s.name)) };
}

function shorten(names: string[]): Pick<System, "short" | "pattern"> {
  const common = (part: RegExp) => [...Map.groupBy(names, (name) => part.exec(name)?.[0] ?? "")].find(([, group]) => group.length >= Math.max(8, 0.8 * names.length))?.[0] ?? "";
  const start = common(/^[^-_]+[-_]/), end = common(/[-_][^-_]+$/);
  const short = (name: string) => (name.startsWith(start) && name.endsWith(end) && name.slice(start.length, name.length - end.length)) || name;
  const distinct = new Set(names.map(short)).size === names.length;
  return distinct && start + end ? { short, pattern: `${start}…${end}` } : { short: (name) => name, pattern: "" };
}

/** A gateway's routes to nearly everything, and hosts outside, would bury the rest. */
export function hiddenAtFirst({ connections }: System): Filter[] {
  const many = (filter: Filter, least: number) => (connections.filter((c) => filterOf(c) === filter).length >= least ? [filter] : []);
  return [...many("gateway", 9), ...(connections.length > 20 ? many("external", 1) : [])];
}

export type Grouping = "owner" | "capability";

export function bandsOf(overview: Overview, grouping?: Grouping): Map<string, string> {
  if (!grouping) return new Map();
  const named = overview.services.map((s): [string, string] => [s.name, (grouping === "owner" ? s.owners : s.capabilities).join(", ")]);
  return new Map(named.sort((a, b) => Number(!a[1]) - Number(!b[1]) || a[1].localeCompare(b[1])).map(([name, band]) => [name, band || `no ${grouping}`]));
}

export function pictureOf(system: System, hidden: Filter[], bands: Map<string, string>): Picture {
  const { connections, map, short, hubs, cycles, users } = system;
  const routes = Map.groupBy(hidden.includes("gateway") ? connections.filter((c) => c.via === "gateway" && !c.external) : [], (c) => c.from);
  const shown = connections.filter((c) => !hidden.includes(filterOf(c)));
  const linked = new Set(shown.flatMap((c) => [c.from, c.to]));
  const boxes = (bands.size ? [...bands.keys()] : map.services.map((s) => s.name)).map((name): Box => {
    const box = { id: boxID(name), label: clip(short(name), 30), title: name, band: bands.get(name), cyclic: cycles.some((cycle) => cycle.includes(name)) };
    const routed = routes.get(name)?.length;
    if (routed && !linked.has(name)) return { ...box, look: "bar", label: `${box.label} · routes to ${count(routed, "service")}` };
    if (routed) return { ...box, look: "entry", label: `${box.label}\nroutes to ${routed}` };
    return { ...box, look: hubs.includes(name) ? "hub" : users.get(name) ? "plain" : "entry" };
  });
  for (const host of new Set(shown.filter((c) => c.external).map((c) => c.to))) {
    boxes.push({ id: boxID(host, true), label: clip(host, 30), title: host, look: "external", band: bands.size ? "outside" : undefined });
  }
  const known = new Set(boxes.map((box) => box.id));
  const arrows = shown.map((c): Arrow => ({
    id: c.id, from: boxID(c.from), to: boxID(c.to, c.external), line: c.line, title: `${viaName(c.via)}, ${count(c.links.length, "operation")}`,
    label: shown.length <= 3 && !bands.size ? clip(c.links.length > 1 ? count(c.links.length, "operation") : (c.links[0]?.operation ?? ""), 36) : undefined,
    toHub: hubs.includes(c.to),
    cyclic: isCall(c) && cycles.some((cycle) => cycle.includes(c.from) && cycle.includes(c.to)),
  }));
  return { boxes, arrows: arrows.filter((a) => known.has(a.from) && known.has(a.to)) };
}
