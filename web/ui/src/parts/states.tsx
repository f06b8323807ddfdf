import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useApi, type ApiError, type Loading, type Params } from "../api/client";
import type { Page } from "../api/types";
import { number } from "./words";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return <div class="empty"><h2>{title}</h2><div>{children}</div></div>;
}

export function Failure({ error, retry }: { error: ApiError; retry?: () => void }) {
  return (
    <div class="notice bad failure" role="alert">
      <p>{error.message}</p>
      {error.remedy && <small>{error.remedy}</small>}
      {error.code === "UNAUTHENTICATED" ? <button onClick={() => location.reload()}>Sign in</button> : retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

export function Loaded<T>({ from, doing = "Loading", children }: { from: Loading<T>; doing?: string; children: (data: T) => ComponentChildren }) {
  if (from.error) return <Failure error={from.error} retry={from.retry} />;
  return from.data ? <>{children(from.data)}</> : <div class="loading" role="status"><i />{doing}…</div>;
}

/** A list of the API, to which each press of a button adds the next page. */
export function Paged<P extends Page<unknown>>(props: { path: string; params?: Params; doing?: string; children: (page: P, first: boolean) => ComponentChildren; later?: boolean }) {
  const [more, setMore] = useState(false);
  return (
    <Loaded from={useApi<P>(props.path, props.params)} doing={props.doing}>
      {(page) => (
        <>
          {props.children(page, !props.later)}
          {page.next && (more ? <Paged {...props} later params={{ ...props.params, cursor: page.next }} /> : <button class="more" onClick={() => setMore(true)}>Show more</button>)}
        </>
      )}
    </Loaded>
  );
}

/** The first few of a list that is at hand, and a button for more. */
export function Some<T>({ of, first, children }: { of: T[]; first: number; children: (item: T, index: number) => ComponentChildren }) {
  const [shown, setShown] = useState(first);
  return (
    <>
      {of.slice(0, shown).map(children)}
      {of.length > shown && <button class="more" onClick={() => setShown(shown + Math.max(100, shown))}>{number(of.length - shown)} more</button>}
    </>
  );
}

/** A row that opens. Its content is rendered, and so loaded, only then. */
export function Fold({ summary, open = false, children }: { summary: ComponentChildren; open?: boolean; children: ComponentChildren }) {
  const [opened, setOpened] = useState(open);
  return (
    <details open={opened} onToggle={(e) => setOpened(e.currentTarget.open)}>
      <summary class="row">{summary}</summary>
      {opened && <div class="folded">{children}</div>}
    </details>
  );
}
