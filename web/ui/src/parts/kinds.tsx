import { spoken } from "./words";

/** The eight kinds of nodes. Each has a shape of its own, as an SVG path on 16 by 16, and a colour in the style sheet. */
export const kinds = {
  organization: { types: ["team"], shape: "M8 1a3.2 3.2 0 100 6.4A3.2 3.2 0 008 1zM1.5 15a6.5 6 0 0113 0z" },
  deployment: { types: ["repository", "module", "service", "external", "config"], shape: "M8 .5l6.5 3.75v7.5L8 15.5l-6.5-3.75v-7.5z" },
  code: { types: ["class", "method", "field", "test"], shape: "M2.5 2.5h11v11h-11z" },
  interface: { types: ["endpoint", "rpc", "wire_field"], shape: "M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13zm0 3.5a3 3 0 110 6 3 3 0 010-6z" },
  data: { types: ["table", "column"], shape: "M2 3.5a6 2.5 0 0112 0v2a6 2.5 0 01-12 0zM2 7.5a6 2.5 0 0012 0v5a6 2.5 0 01-12 0z" },
  messaging: { types: ["topic", "event_field"], shape: "M1 1.5l14.5 6.5L1 14.5 4.5 8z" },
  runtime: { types: ["job", "trace"], shape: "M10 0L2 9.5h5L6 16l8-9.5H9z" },
  business: { types: ["capability", "invariant", "state"], shape: "M8 .5l2.3 4.9 5.2.7-3.8 3.7 1 5.3L8 12.5l-4.7 2.6 1-5.3L.5 6.1l5.2-.7z" },
};
export type Kind = keyof typeof kinds;
const allKinds = Object.keys(kinds) as Kind[];

export const kindOf = (type: string): Kind => allKinds.find((kind) => kinds[kind].types.includes(type)) ?? "code";

export const typeName = (type: string): string => ({ rpc: "RPC", config: "config key", external: "external host" })[type] ?? (spoken(type) || "undeclared node");

const Shape = ({ kind }: { kind: Kind }) => <svg class="kind" viewBox="0 0 16 16" aria-hidden="true" style={{ fill: `var(--${kind})` }}><path d={kinds[kind].shape} /></svg>;

export const KindIcon = ({ type }: { type: string }) => <Shape kind={kindOf(type)} />;

export const KindLegend = () => <>{allKinds.map((kind) => <span><Shape kind={kind} />{kind}</span>)}</>;
