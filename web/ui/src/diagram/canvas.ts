// Draws a picture with Cytoscape. It loads apart from the rest, which is usable before it.
import cytoscape from "cytoscape";
import { kinds, type Kind } from "../parts/kinds";
import { colour } from "../shell/theme";
import { layOut, type Frame, type Point, type Size } from "./layout";
import { dashes, type Box, type Picture } from "./picture";

export interface Canvas {
  /** Dims all but these boxes and arrows, or nothing. */
  light(ids: Set<string> | undefined, selected?: string): void;
  zoom(factor: number): void;
  fit(): void;
  png(): Blob;
  destroy(): void;
}

const fontSize = 14;
const iconRoom = 20;

export function draw(container: HTMLElement, picture: Picture, wheel: boolean, select: (id?: string) => void): Canvas {
  const font = getComputedStyle(container).fontFamily;
  const ruler = document.createElement("canvas").getContext("2d");
  if (ruler) ruler.font = `600 ${fontSize}px ${font}`;
  const sizeOf = (box: Box): Size => {
    const lines = box.label.split("\n");
    return { width: Math.max(64, ...lines.map((line) => ruler?.measureText(line).width ?? 0)) + 18 + (box.kind ? iconRoom : 0), height: 13 + 17 * lines.length };
  };
  const { frames, routes, bands } = layOut(picture, sizeOf, container.clientWidth / Math.max(1, container.clientHeight));
  const node = ({ x, y, width, height }: Frame, data: object, classes: (string | false | undefined)[]) =>
    ({ position: { x, y }, data: { ...data, width, height }, classes: classes.filter(Boolean).join(" "), pannable: true });
  const cy = cytoscape({
    container,
    layout: { name: "preset", fit: false },
    style: styles(font),
    autoungrabify: true,
    autounselectify: true,
    boxSelectionEnabled: false,
    userZoomingEnabled: wheel,
    minZoom: 0.05,
    maxZoom: 3,
    pixelRatio: Math.max(2, devicePixelRatio),
    elements: {
      nodes: [
        ...[...bands].map(([label, frame]) => node(frame, { label, inset: frame.width - 12 }, ["band"])),
        ...picture.boxes.flatMap((box) => {
          const frame = frames.get(box.id);
          return frame ? node(frame, { id: box.id, label: box.label, title: box.title }, [box.look, box.kind, box.kind && "marked", box.cyclic && "cyclic"]) : [];
        }),
      ],
      edges: picture.arrows.map((a) => ({
        data: { id: a.id, source: a.from, target: a.to, title: a.title, label: a.label ?? "", ...curve(routes.get(a.id) ?? [], frames.get(a.from), frames.get(a.to)) },
        classes: [a.line, a.toHub && "to-hub", a.cyclic && "cyclic"].filter(Boolean).join(" "),
      })),
    },
  });

  const fit = () => {
    cy.resize().fit(undefined, 18);
    const largest = wheel && picture.boxes.length < 8 ? 1.7 : 1.15;
    if (cy.zoom() > largest) cy.zoom(largest).center();
  };
  const resizing = new ResizeObserver(fit);
  resizing.observe(container);
  fit();
  cy.on("tap", (e) => select(e.target === cy ? undefined : (e.target as cytoscape.Singular).id()));
  cy.on("mouseover mouseout", "node, edge", (e) => {
    const target = e.target as cytoscape.NodeSingular, over = e.type === "mouseover";
    target.union(target.isNode() ? target.connectedEdges() : cy.collection()).toggleClass("hovered", over);
    container.style.cursor = over ? "pointer" : "";
    container.title = over ? String(target.data("title")) : "";
  });
  return {
    light: (ids, selected) => cy.batch(() => cy.elements().not(".band").forEach((e) => {
      e.toggleClass("dim", ids?.has(e.id()) === false).toggleClass("lit", ids?.has(e.id()) === true).toggleClass("chosen", e.id() === selected);
    })),
    zoom: (factor) => cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } }),
    fit,
    png: () => cy.png({ output: "blob", full: true, maxWidth: 4000, maxHeight: 4000, bg: colour("canvas") }),
    destroy: () => {
      resizing.disconnect();
      cy.destroy();
    },
  };
}

/** Cytoscape takes control points as a share of, and a distance from, the line between the two boxes' centres. */
function curve(points: Point[], from?: Point, to?: Point): object {
  const start = points[0], end = points.at(-1);
  if (!from || !to || !start || !end) return {};
  const dx = to.x - from.x, dy = to.y - from.y, length = Math.hypot(dx, dy), controls = points.slice(1, -1);
  return {
    start: `${start.x - from.x}px ${start.y - from.y}px`,
    end: `${end.x - to.x}px ${end.y - to.y}px`,
    labelShift: start.y > from.y ? 11 : -11,
    weights: controls.map((p) => ((p.x - from.x) * dx + (p.y - from.y) * dy) / length ** 2),
    distances: controls.map((p) => ((p.y - from.y) * dx - (p.x - from.x) * dy) / length),
  };
}

function styles(font: string): cytoscape.StylesheetJson {
  const stroke = (name: string) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const fill = (ground: string, border: string, text = "text") => ({ "background-color": colour(ground), "border-color": colour(border), color: colour(text) });
  const icon = (kind: Kind) =>
    `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="0 0 16 16"><path fill="${colour(kind)}" d="${kinds[kind].shape}"/></svg>`)}`;
  const lines = (suffix: string) => Object.entries(dashes).map(([line, pattern]): [string, object] =>
    [`edge.${line}${suffix}`, { ...stroke(line), ...(pattern.length ? { "line-style": "dashed", "line-dash-pattern": pattern, width: 1.8, "z-index": 3 } : {}) }]);
  const rules: [string, object][] = [
    ["node", {
      shape: "round-rectangle", "corner-radius": 7, width: "data(width)", height: "data(height)", label: "data(label)", "border-width": 1.2, ...fill("surface", "box-edge"),
      "font-family": font, "font-size": fontSize, "font-weight": 500, "text-valign": "center", "text-wrap": "wrap", "line-height": 1.2, "overlay-opacity": 0,
    }],
    ["node.marked", { "background-width": 14, "background-height": 14, "background-position-x": "9px", "text-margin-x": iconRoom / 2 }],
    ...(Object.keys(kinds) as Kind[]).map((kind): [string, object] => [`node.${kind}`, { "background-image": icon(kind) }]),
    ["node.entry", fill("entry", "entry-edge")],
    ["node.hub", { ...fill("accent", "accent", "on-accent"), "font-weight": 600 }],
    ["node.seed", { ...fill("accent-soft", "accent"), "border-width": 2, "font-weight": 600 }],
    ["node.summary", { ...fill("sunken", "box-edge"), "corner-radius": 2, "font-weight": 600 }],
    ["node.unknown", { ...fill("warn-soft", "unproven", "warn"), "border-style": "dashed", "border-width": 1.5 }],
    ["node.external", { ...fill("canvas", "box-edge", "muted"), "corner-radius": 15, "border-style": "dashed" }],
    ["node.bar", { ...fill("gateway-soft", "gateway", "gateway"), "text-rotation": -Math.PI / 2, "font-weight": 600 }],
    ["node.cyclic", { "border-color": colour("bad"), "border-width": 2.2 }],
    ["node.band", {
      ...fill("sunken", "rule", "muted"), "z-compound-depth": "bottom", events: "no", "corner-radius": 10, "font-weight": 600,
      "text-valign": "top", "text-halign": "right", "text-margin-y": 24, "text-margin-x": (band: cytoscape.NodeSingular) => -Number(band.data("inset")),
    }],
    ["edge", {
      "curve-style": "unbundled-bezier", "edge-distances": "node-position", "control-point-weights": "data(weights)", "control-point-distances": "data(distances)",
      "source-endpoint": "data(start)", "target-endpoint": "data(end)", "target-arrow-shape": "triangle", "arrow-scale": 0.85, width: 1.25, "z-index": 2, "overlay-opacity": 0,
      label: "data(label)", "text-margin-y": "data(labelShift)", "text-rotation": "autorotate", "font-family": font, "font-size": 11, color: colour("muted"),
    }],
    ...lines(""),
    ["edge.http.to-hub", { ...stroke("hub-line"), "z-index": 1 }],
    ["edge.cyclic", { ...stroke("bad"), width: 1.8, "z-index": 4 }],
    ["node.dim", { opacity: 0.45 }],
    ["node.hub.dim", fill("accent-soft", "accent")],
    ["edge.dim", { ...stroke("rule"), "z-index": 0 }],
    ["edge.lit, edge.hovered", { width: 2.2, "z-index": 9 }],
    ["edge.http.lit, edge.proven.lit, edge.hovered", stroke("accent")],
    ["edge.cyclic.lit", stroke("bad")],
    ["node.hovered", { opacity: 1, "border-color": colour("accent") }],
    ["node.chosen", { "outline-width": 3, "outline-offset": 2, "outline-color": colour("accent"), "outline-opacity": 0.45, "border-color": colour("accent") }],
  ];
  return rules.map(([selector, style]) => ({ selector, style }));
}
