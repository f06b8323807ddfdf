import { useMemo } from "preact/hooks";
import { useApi, type Loading } from "../api/client";
import type { Overview, ServiceMap } from "../api/types";
import { Diagram, LineSample } from "../diagram/Diagram";
import { Empty, Loaded } from "../parts/states";
import { count } from "../parts/words";
import { go, here, param } from "../shell/address";
import { ConnectionPanel, ServiceList, ServicePanel, selecting } from "./panels";
import { bandsOf, boxID, filterOf, filters, hiddenAtFirst, pictureOf, understand, type Filter, type Grouping } from "./system";

export function MapView({ overview }: { overview: Loading<Overview> }) {
  const map = useApi<ServiceMap>("/services");
  const doing = "Reading the system";
  return (
    <Loaded from={map} doing={doing}>
      {(m) => m.services.length
        ? <Loaded from={overview} doing={doing}>{(o) => <SystemMap map={m} overview={o} />}</Loaded>
        : <Empty title="No service was found here">Start the server in a repository of Java services, or in a folder of them. Libraries can still be explored through the search.</Empty>}
    </Loaded>
  );
}

function SystemMap({ map, overview }: { map: ServiceMap; overview: Overview }) {
  const system = useMemo(() => understand(map), [map]);
  const hidden = (param("hide")?.split(",").filter(Boolean) as Filter[] | undefined) ?? hiddenAtFirst(system);
  const grouping = (["owner", "capability"] as Grouping[]).find((g) => g === param("group"));
  const bands = useMemo(() => bandsOf(overview, grouping), [overview, grouping]);
  const picture = useMemo(() => pictureOf(system, hidden, bands), [system, hidden.join(), bands]);

  const service = map.services.find((s) => s.name === param("service") || map.services.length === 1);
  const connection = system.connections.find((c) => c.id === param("link"));
  const cycle = system.cycles.find((members) => members[0] === param("cycle"));
  const inView = system.connections.filter((c) =>
    service ? c.from === service.name || (c.to === service.name && !c.external) : cycle ? cycle.includes(c.from) && cycle.includes(c.to) : c === connection);
  const lit = new Set([...inView.flatMap((c) => [c.id, boxID(c.from), boxID(c.to, c.external)]), ...(service ? [boxID(service.name)] : [])]);
  const select = (id?: string) => {
    const link = system.connections.find((c) => c.id === id || (c.external && boxID(c.to, true) === id))?.id;
    go(selecting({ link, service: map.services.find((s) => boxID(s.name) === id)?.name }));
  };
  const toggle = (filter: Filter) => go(here({ hide: (hidden.includes(filter) ? hidden.filter((f) => f !== filter) : [...hidden, filter]).join() }), true);
  const present = Map.groupBy(system.connections, filterOf);
  const declared = { owner: overview.services.some((s) => s.owners.length), capability: overview.services.some((s) => s.capabilities.length) };

  return (
    <div class="map">
      <aside class={connection ? "wide" : service && "medium"} key={service?.name ?? connection?.id}>
        {connection ? <ConnectionPanel connection={connection} />
          : service ? <ServicePanel system={system} service={service} profile={overview.services.find((s) => s.name === service.name)} />
          : <ServiceList system={system} bands={bands} />}
      </aside>
      <section>
        <div class="toolbar">
          <h1>{overview.name}</h1>
          <span class="muted grow">{count(map.services.length, "service")} · {count(system.connections.filter((c) => !c.external).length, "link")}</span>
          {(Object.keys(filters) as Filter[]).filter((f) => present.has(f)).map((f) => (
            <button class="chip" aria-pressed={!hidden.includes(f)} onClick={() => toggle(f)}>
              {f === "external" ? <i class="swatch external" /> : <LineSample line={f} />}{filters[f]}<small>{present.get(f)?.length}</small>
            </button>
          ))}
          <select aria-label="Grouping" value={grouping ?? ""} onChange={(e) => go(here({ group: e.currentTarget.value || undefined }), true)}>
            <option value="">No grouping</option>
            {Object.entries(declared).map(([g, any]) => <option value={g} disabled={!any}>{any ? `By ${g}` : `No ${g} is declared`}</option>)}
          </select>
        </div>
        <Diagram picture={picture} whole={pictureOf(system, hidden.filter((f) => f !== "gateway" || param("hide") !== undefined), bands)} name={overview.name} wheel
          lit={lit.size ? lit : undefined} selected={service && boxID(service.name)} onSelect={select}>
          <span><i class="swatch entry" />no caller, gateways aside</span>
          {system.hubs.length > 0 && <span><i class="swatch hub" />hub</span>}
          {system.cycles.length > 0 && <span><i class="swatch cyclic" />in a cycle</span>}
          <span>Arrows leave the caller, producer or writer</span>
          {system.pattern && <span>Names are short for <code>{system.pattern}</code></span>}
        </Diagram>
      </section>
    </div>
  );
}
