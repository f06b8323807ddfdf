import type { Kind } from "../parts/kinds";

export interface Box {
  id: string;
  /** It may have two lines. */
  label: string;
  /** The name in full, for Mermaid and the tooltip. */
  title: string;
  /** A bar stands upright beside the whole picture. */
  look: "plain" | "entry" | "hub" | "seed" | "summary" | "unknown" | "external" | "bar";
  kind?: Kind;
  /** Either every box has a column, or the layout chooses them. */
  column?: number;
  band?: string;
  cyclic?: boolean;
}

export const dashes: Record<Line, number[]> = { http: [], rpc: [12, 2], message: [7, 4], table: [2, 3], gateway: [9, 3, 2, 3], proven: [], unproven: [4, 4] };
export type Line = "http" | "rpc" | "message" | "table" | "gateway" | "proven" | "unproven";

export interface Arrow { id: string; from: string; to: string; line: Line; title: string; label?: string; toHub?: boolean; cyclic?: boolean }

export interface Picture { boxes: Box[]; arrows: Arrow[] }

export function mermaid({ boxes, arrows }: Picture): string {
  const quoted = (text: string) => `"${text.replaceAll(/[^\p{L}\p{N} ./_-]/gu, (c) => `#${c.codePointAt(0)};`)}"`;
  const names = new Map(boxes.map((box, i) => [box.id, `n${i}`]));
  const lines = [...Map.groupBy(boxes, (box) => box.band)].flatMap(([band, members], i) => {
    const declared = members.map((box) => `${names.get(box.id)}[${quoted(box.title)}]`);
    return band ? [`subgraph g${i}[${quoted(band)}]`, ...declared, "end"] : declared;
  });
  for (const a of arrows) lines.push(`${names.get(a.from)} ${a.line === "message" || a.line === "unproven" ? "-.->" : "-->"}|${quoted(a.title)}| ${names.get(a.to)}`);
  return `${["flowchart LR", ...lines].join("\n  ")}\n`;
}
