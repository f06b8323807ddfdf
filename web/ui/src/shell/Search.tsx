import { useEffect, useRef, useState } from "preact/hooks";
import { call, useApi } from "../api/client";
import type { GraphNode, Page } from "../api/types";
import { KindIcon, typeName } from "../parts/kinds";
import { fileName } from "../parts/words";
import { go, impactOf } from "./address";

export const focusSearch = (): void => document.getElementById("search")?.focus();

export function Search() {
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const q = text.trim();
  const { data, error } = useApi<Page<GraphNode>>(q && "/symbols", { q, limit: 40 });
  // The last answer stays until the next is there, so that the list does not flicker.
  const shown = useRef<GraphNode[]>([]);
  if (data || error || !q) shown.current = data?.items.toSorted((a, b) => Number(a.test ?? false) - Number(b.test ?? false)) ?? [];
  const nodes = shown.current;

  const choose = (symbol: string) => {
    setText("");
    setEntered(false);
    go(impactOf(symbol));
    document.getElementById("search")?.blur();
  };
  useEffect(() => void (entered && data && choose(nodes[active]?.id ?? q)), [entered, data]);
  useEffect(() => void document.getElementById(`found-${active}`)?.scrollIntoView({ block: "nearest" }), [active]);
  useEffect(() => {
    const shortcut = (e: KeyboardEvent) => {
      if (e.key === "/" && !(e.target as Element).matches("input, textarea")) {
        e.preventDefault();
        focusSearch();
      }
    };
    addEventListener("keydown", shortcut);
    return () => removeEventListener("keydown", shortcut);
  }, []);

  const press = (e: KeyboardEvent) => {
    if (e.isComposing) return;
    if (e.key === "Escape") setOpen(false);
    if (e.key === "Enter" && q) setEntered(true);
    if ((e.key === "ArrowDown" || e.key === "ArrowUp") && nodes.length) {
      e.preventDefault();
      setActive((active + (e.key === "ArrowDown" ? 1 : nodes.length - 1)) % nodes.length);
    }
  };
  const type = (value: string) => {
    setText(value);
    setActive(0);
    setEntered(false);
    setOpen(true);
  };
  const focus = () => {
    setOpen(true);
    // After a pause the server looks at its files before it answers. This has it done before the first letter.
    call("/symbols?q=a&limit=1").catch(() => undefined);
  };
  const expanded = open && Boolean(nodes.length || data || error);
  return (
    <div class="search">
      <input id="search" role="combobox" aria-label="Search symbols" placeholder="Symbol, endpoint, column or topic" autocomplete="off" spellcheck={false}
        aria-expanded={expanded} aria-controls="found" aria-activedescendant={expanded ? `found-${active}` : undefined} value={text}
        onInput={(e) => type(e.currentTarget.value)} onKeyDown={press} onFocus={focus} onBlur={() => setOpen(false)} />
      <kbd>/</kbd>
      {expanded && (
        <div id="found" role="listbox" tabIndex={-1} onMouseDown={(e) => e.preventDefault()}>
          {nodes.map((n, i) => (
            <div id={`found-${i}`} role="option" class="row" aria-selected={i === active} title={n.id} onClick={() => choose(n.id)}>
              <KindIcon type={n.type} /><span class="name">{n.name}</span>
              <small>{n.test && n.type !== "test" && "test "}{typeName(n.type)} · {n.service ?? fileName(n.file ?? "shared")}</small>
            </div>
          ))}
          {!nodes.length && <p class="muted">{error?.message ?? `No name holds “${q}”. Press Enter to try it as an id or as file:line.`}</p>}
        </div>
      )}
    </div>
  );
}
