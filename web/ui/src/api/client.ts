import { useEffect, useState } from "preact/hooks";

export type Params = Record<string, string | number | undefined>;

export class ApiError extends Error {
  constructor(readonly code: string, message: string, readonly remedy?: string) {
    super(message);
  }
}

const tokenKey = "bizguard-token";

/** Keeps a token for this tab, or for the browser. An empty one signs out. */
export function setToken(token: string, lasting = false): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(tokenKey);
  if (token) (lasting ? localStorage : sessionStorage).setItem(tokenKey, token);
}

export const token = (): string | null => sessionStorage.getItem(tokenKey) ?? localStorage.getItem(tokenKey);

export function withQuery(path: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]))).toString();
  return query ? `${path}?${query}` : path;
}

/** Gets a route, or posts a body to it. A Blob goes as a raw diff. */
export async function call<T>(route: string, body?: object, signal?: AbortSignal): Promise<T> {
  const headers = new Headers();
  if (token()) headers.set("Authorization", `Bearer ${encodeURI(token() ?? "")}`);
  if (body) headers.set("Content-Type", body instanceof Blob ? "text/x-diff" : "application/json");
  const request = { method: body ? "POST" : "GET", headers, signal, body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`/api/v1${route}`, request).catch(() => {
    throw new ApiError("UNREACHABLE", "The server does not answer", "Check that bizguard serve is still running.");
  });
  if (response.ok) return (await response.json()) as T;
  const { error } = (await response.json().catch(() => ({}))) as { error?: ApiError };
  throw new ApiError(error?.code ?? "UNAVAILABLE", error?.message ?? `The server answered with status ${response.status}`, error?.remedy);
}

export interface Loading<T> { data?: T; error?: ApiError; retry: () => void }

/** Loads a route, and again whenever it changes. A reply to an earlier route is never given. */
export function useApi<T>(path: string | undefined, params?: Params): Loading<T> {
  const route = path && withQuery(path, params);
  const [attempt, setAttempt] = useState(0);
  const [reply, setReply] = useState<{ route?: string; data?: T; error?: ApiError }>({});
  useEffect(() => {
    if (!route) return;
    const controller = new AbortController();
    const settle = (result: typeof reply) => controller.signal.aborted || setReply({ route, ...result });
    call<T>(route, undefined, controller.signal).then((data) => settle({ data }), (error: ApiError) => settle({ error }));
    return () => controller.abort();
  }, [route, attempt]);
  return { ...(reply.route === route ? reply : {}), retry: () => setAttempt((n) => n + 1) };
}

/** Runs what a user asked for, and keeps whether it is under way or has failed. */
export function useAction(): { busy: boolean; error?: ApiError; run: (work: () => Promise<void>) => void } {
  const [state, setState] = useState<{ busy: boolean; error?: ApiError }>({ busy: false });
  const run = (work: () => Promise<void>) => {
    setState({ busy: true });
    work().then(() => setState({ busy: false }), (error: ApiError) => setState({ busy: false, error }));
  };
  return { ...state, run };
}
