import { useEffect, useRef } from "preact/hooks";
import type { Page, RuleStatus } from "../api/types";
import { RecordRow } from "../decisions/verdict";
import { PlaceName, Source, Witness } from "../parts/code";
import { Empty, Fold, Paged, Some } from "../parts/states";
import { spoken } from "../parts/words";
import { param, ruleAt } from "../shell/address";

export function RulesView() {
  return (
    <div class="page">
      <h1>Rules</h1>
      <p class="muted">Each names an effect and what must hold on every path to it. They are proved here on the workspace as it is now.</p>
      <Paged<Page<RuleStatus>> path="/rules" params={{ limit: 200 }} doing="Proving the rules">
        {(page) => page.items.length ? page.items.map((status) => <RuleCard {...status} />) : (
          <Empty title="No rule is declared yet">
            <p>Contracts and lost protections are checked without any. Only what is declared can block a change.</p>
            <p>Run <code>bizguard policy suggest</code> for rules that the code keeps already, or see <a href="/unprotected">what nothing protects</a>.</p>
          </Empty>
        )}
      </Paged>
    </div>
  );
}

/** Writes a part of a rule file on one line, as YAML's flow style does. */
function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (typeof value !== "object" || !value) return String(value);
  return Object.entries(value).map(([key, v]) => `${key}: ${v && typeof v === "object" && !Array.isArray(v) ? `{${flow(v)}}` : flow(v)}`).join(", ");
}

function RuleCard({ rule, status, unbound, effects, faults, hits }: RuleStatus) {
  const card = useRef<HTMLElement>(null), chosen = param("rule") === rule.id;
  useEffect(() => void (chosen && card.current?.scrollIntoView({ block: "nearest" })), [chosen]);
  return (
    <article class={chosen ? "card chosen" : "card"} ref={card}>
      <div class="row">
        <h2 class="grow">{rule.title ?? rule.id}</h2>
        <span class="tag">{rule.severity}</span><span class="tag">{rule.mode}</span><span class={`badge ${status}`}>{status}</span>
      </div>
      <p class="muted"><a href={ruleAt(rule.id)}>{rule.id}</a>{rule.owner && ` · owned by ${rule.owner}`}</p>
      {unbound?.map((fault) => <p class="notice warn">{fault}</p>)}
      <dl>
        {rule.effect && <><dt>Effect</dt><dd><code>{flow(rule.effect)}</code></dd></>}
        <dt>Requires</dt>
        <dd>{rule.requires.flatMap(Object.entries).map(([kind, detail]) => <div><b>{spoken(kind)}</b> {detail !== true && <code>{flow(detail)}</code>}</div>)}</dd>
        <dt>Protects</dt>
        <dd>
          <Some of={effects ?? []} first={4}>{(e) => <Fold summary={<><span class="name">{e.note}</span><PlaceName at={e} /></>}><Source at={e} /></Fold>}</Some>
          {!effects?.length && <span class="muted">No code has this effect.</span>}
        </dd>
        {faults && faults.length > 0 && (
          <>
            <dt>Faults</dt>
            <dd><Some of={faults} first={4}>{(f) => <Fold summary={<><span class="grow">{f.message}</span><PlaceName at={f} /></>}><p>{f.remedy}</p><Witness live steps={f.path ?? []} /></Fold>}</Some></dd>
          </>
        )}
        <dt>Recent hits</dt>
        <dd><Some of={hits} first={3}>{(hit) => <RecordRow record={hit} />}</Some>{!hits.length && <span class="muted">None</span>}</dd>
      </dl>
    </article>
  );
}
