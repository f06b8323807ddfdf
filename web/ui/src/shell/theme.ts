import { useEffect, useState } from "preact/hooks";

const key = "bizguard-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const current = (): string => localStorage.getItem(key) ?? (prefersDark.matches ? "dark" : "light");

function apply(): void {
  document.documentElement.style.colorScheme = current();
  dispatchEvent(new Event(key));
}
prefersDark.addEventListener("change", apply);
apply();

export function toggleTheme(): void {
  localStorage.setItem(key, current() === "dark" ? "light" : "dark");
  apply();
}

export function useTheme(): string {
  const [theme, setTheme] = useState(current);
  useEffect(() => {
    const changed = () => setTheme(current());
    addEventListener(key, changed);
    return () => removeEventListener(key, changed);
  }, []);
  return theme;
}

/** The present value of one of the style sheet's colours, for the canvas. */
export function colour(name: string): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}
