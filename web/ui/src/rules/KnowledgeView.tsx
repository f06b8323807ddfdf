import { useApi } from "../api/client";
import type { Answer } from "../api/types";
import { PlaceName, Prose } from "../parts/code";
import { Empty, Loaded } from "../parts/states";
import { go, here, impactOf, param, ruleAt } from "../shell/address";

/** Joins the lines of each paragraph, and leaves lists, tables and code as they are. */
const unwrapped = (text: string) => (text.includes("```") ? text : text.replaceAll(/(?<=\S)\n(?=[\p{L}`("])/gu, " "));

export function KnowledgeView() {
  const q = param("q")?.trim();
  const answer = useApi<Answer>(q && "/knowledge", { q });
  const submit = (e: SubmitEvent) => {
    e.preventDefault();
    go(here({ q: String(new FormData(e.target as HTMLFormElement).get("q")) }));
  };
  const where = <>It searches the Markdown in <code>.bizguard/knowledge</code>, as far as your roles may read it.</>;
  return (
    <div class="page narrow">
      <h1>Knowledge</h1>
      <form class="actions" onSubmit={submit}>
        <input key={q} class="grow" name="q" type="search" aria-label="Question" placeholder="Ask what the team has written down" defaultValue={q} />
        <button class="primary">Search</button>
      </form>
      {q ? (
        <Loaded from={answer} doing="Searching">
          {({ results, reason }) => (
            <>
              {!results.length && <Empty title="Nothing answers that">{where}</Empty>}
              {results.map((r) => (
                <article class="card">
                  <div class="row"><h2 class="grow">{r.title}</h2>{r.status && <span class="tag">{r.status}</span>}</div>
                  <p class="muted">{r.heading && r.heading !== r.title && `${r.heading} · `}{r.owner && `${r.owner} · `}<PlaceName at={r} /></p>
                  <blockquote><Prose text={unwrapped(r.quote)} /></blockquote>
                  {r.rules?.map((id) => <a class="tag business" href={ruleAt(id)}>rule {id}</a>)}
                  {r.symbols?.map((name) => <a class="tag" href={impactOf(name)}>{name}</a>)}
                </article>
              ))}
              {reason && <p class="notice warn">This search was limited: <Prose text={reason} /></p>}
            </>
          )}
        </Loaded>
      ) : <Empty title="Why is it built this way?">{where}</Empty>}
    </div>
  );
}
