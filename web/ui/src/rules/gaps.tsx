// The two to-do lists: what nothing protects, and what could not be followed.
import { useApi } from "../api/client";
import type { Bare, Page, ServiceMap } from "../api/types";
import { PlaceName, UnknownRow, Witness } from "../parts/code";
import { Empty, Fold, Loaded, Paged, Some } from "../parts/states";
import { count, number, spoken } from "../parts/words";
import { impactOf } from "../shell/address";

export function UnprotectedView() {
  return (
    <div class="page">
      <h1>Effects that nothing protects</h1>
      <p class="muted">
        Writes, messages and remote calls that an endpoint, job or consumer reaches within five calls, with no guard, transaction, lock or
        constraint on the way, and that no rule names. Filters and gateways are not counted.
      </p>
      <Paged<Page<Bare> & { intricate: number }> path="/unprotected" params={{ limit: 1000 }} doing="Surveying every entry point">
        {({ items, total = 0, intricate }, first) => (
          <>
            {first && intricate > 0 && <p class="notice warn">Left out for having too many paths: {count(intricate, "entry point")}.</p>}
            {!total && <Empty title="None was found">Each effect in reach has a protection or a rule.</Empty>}
            {[...Map.groupBy(items, (e) => e.file.split(/(?:^|\/)src\//)[0] || "src")].map(([module, effects]) => (
              <div class="card">
                <div class="row"><h2 class="name">{module}</h2><span class="tag">{effects.length}</span></div>
                <Some of={effects} first={5}>
                  {(e) => (
                    <Fold summary={<><span class="name">{e.effect} <span class="muted">from {e.entry}</span></span><PlaceName at={e} /></>}>
                      <Witness live steps={e.path} />
                      <a href={impactOf(e.method)}>See what depends on this code</a>
                    </Fold>
                  )}
                </Some>
              </div>
            ))}
          </>
        )}
      </Paged>
    </div>
  );
}

export function UnknownsView() {
  return (
    <div class="page">
      <h1>Unknowns</h1>
      <p class="muted">Places where the graph ends without proof that nothing lies beyond. Each says how to settle it.</p>
      <Loaded from={useApi<ServiceMap>("/services")}>
        {({ unknowns }) => unknowns.length ? [...Map.groupBy(unknowns, (u) => u.code)].sort((a, b) => b[1].length - a[1].length).map(([code, group]) => (
          <div class="card">
            <div class="row"><h2 class="name sentence">{spoken(code).replaceAll(/\b(url|sql|rpc)\b/g, (word) => word.toUpperCase())}</h2><span class="tag warn">{number(group.length)} to do</span></div>
            <Some of={group} first={6}>{(u) => <UnknownRow unknown={u} />}</Some>
          </div>
        )) : <Empty title="Nothing to do">Every call, address and query in production code was followed.</Empty>}
      </Loaded>
    </div>
  );
}
