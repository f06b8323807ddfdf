// All that a view shows is in its address, so that any view can be shared.
import { useEffect, useState } from "preact/hooks";
import { withQuery, type Params } from "../api/client";

export function go(href: string, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const param = (name: string): string | undefined => new URLSearchParams(location.search).get(name) ?? undefined;

/** The present address with some parameters changed. An undefined one goes. */
export const here = (changes: Params): string => withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });

export const impactOf = (symbol: string): string => withQuery("/impact", { symbol });
export const serviceAt = (service: string): string => withQuery("/", { service });
export const ruleAt = (rule: string): string => withQuery("/rules", { rule });
export const digits = (id: string): string => id.replace("sha256:", "");
export const decisionAt = (id: string): string => `/decisions/${digits(id)}`;

/** Renders again when the address changes, and follows the page's own links without a reload. */
export function useAddress(): void {
  const [, setHref] = useState(location.href);
  useEffect(() => {
    const moved = () => setHref(location.href);
    const follow = (e: MouseEvent) => {
      const a = (e.target as Element).closest("a");
      if (a?.getAttribute("href")?.startsWith("/") && !a.target && !(e.ctrlKey || e.metaKey || e.shiftKey || e.altKey)) {
        e.preventDefault();
        go(a.href);
      }
    };
    addEventListener("popstate", moved);
    addEventListener("click", follow);
    return () => {
      removeEventListener("popstate", moved);
      removeEventListener("click", follow);
    };
  }, []);
}
