import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useTheme } from "../shell/theme";
import type { Canvas } from "./canvas";
import { dashes, mermaid, type Line, type Picture } from "./picture";

interface Props {
  /** It is laid out again whenever this is another object. */
  picture: Picture;
  /** What Mermaid gets, if that is more than is drawn. */
  whole?: Picture;
  name: string;
  lit?: Set<string>;
  selected?: string;
  onSelect: (id?: string) => void;
  /** Lets the wheel zoom, where the page does not scroll. */
  wheel?: boolean;
  /** The legend. */
  children: ComponentChildren;
}

function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Diagram({ picture, whole = picture, name, lit, selected, onSelect, wheel = false, children }: Props) {
  const container = useRef<HTMLDivElement>(null), select = useRef(onSelect);
  const [canvas, setCanvas] = useState<Canvas>();
  const [failed, setFailed] = useState(false);
  const theme = useTheme();
  select.current = onSelect;
  useEffect(() => {
    let drawn: Canvas | undefined, wanted = true;
    import("./canvas").then(({ draw }) => {
      if (wanted && container.current) setCanvas((drawn = draw(container.current, picture, wheel, (id) => select.current(id))));
    }).catch((error: unknown) => {
      setFailed(true);
      reportError(error);
    });
    return () => {
      wanted = false;
      setCanvas(undefined);
      drawn?.destroy();
    };
  }, [picture, theme, wheel]);
  useEffect(() => canvas?.light(lit, selected), [canvas, lit, selected]);
  return (
    <div class="diagram" aria-busy={!canvas}>
      {failed && <p class="notice bad" role="alert">The picture could not be drawn. Reload the page; the lists hold the same facts.</p>}
      <div class="canvas" ref={container} role="img" aria-label={`${name}, as a picture of ${picture.boxes.length} boxes. The lists hold the same facts.`} />
      <footer>
        <div class="legend">{children}</div>
        <div class="joined">
          <button aria-label="Zoom out" onClick={() => canvas?.zoom(0.8)}>−</button>
          <button onClick={() => canvas?.fit()}>Fit</button>
          <button aria-label="Zoom in" onClick={() => canvas?.zoom(1.25)}>+</button>
        </div>
        <div class="joined">
          <button title="Save as PNG" disabled={!canvas} onClick={() => canvas && save(`${name}.png`, canvas.png())}>PNG</button>
          <button title="Save as Mermaid" onClick={() => save(`${name}.mmd`, new Blob([mermaid(whole)]))}>Mermaid</button>
        </div>
      </footer>
    </div>
  );
}

export const LineSample = ({ line }: { line: Line }) => (
  <svg class="sample" viewBox="0 0 22 4" aria-hidden="true" style={{ stroke: `var(--${line})` }}><path d="M0 2h22" stroke-width="2" stroke-dasharray={dashes[line].join(" ")} /></svg>
);
