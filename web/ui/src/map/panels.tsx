import { useState } from "preact/hooks";
import type { Service, ServiceProfile } from "../api/types";
import { LineSample } from "../diagram/Diagram";
import { Source, UnknownRow } from "../parts/code";
import { Fold, Some } from "../parts/states";
import { count } from "../parts/words";
import { here, impactOf } from "../shell/address";
import { boxID, viaName, type Connection, type System } from "./system";

/** The map's address with one thing selected, or nothing. */
export const selecting = ({ service, link, cycle }: { service?: string; link?: string; cycle?: string }): string => here({ service, link, cycle });

const Back = () => <a class="back" href={selecting({})}>← All services</a>;

export function ServiceList({ system, bands }: { system: System; bands: Map<string, string> }) {
  const [text, setText] = useState("");
  const { map, hubs, cycles, users, short } = system;
  const names = (bands.size ? [...bands.keys()] : map.services.map((s) => s.name)).filter((name) => name.toLowerCase().includes(text.trim().toLowerCase()));
  const row = (name: string) => (
    <a class="row" href={selecting({ service: name })} title={name}>
      <span class="name">{short(name)}</span>{Boolean(users.get(name)) && <small>{count(users.get(name) ?? 0, "caller")}</small>}
    </a>
  );
  return (
    <>
      <input type="search" aria-label="Filter services" placeholder="Filter services" value={text} onInput={(e) => setText(e.currentTarget.value)} />
      {!text && hubs.length > 0 && <><h3>Hubs</h3>{hubs.map(row)}</>}
      {!text && cycles.length > 0 && <h3>Cycles</h3>}
      {!text && cycles.map((cycle) => <a class="row" href={selecting({ cycle: cycle[0] })}><i class="swatch cyclic" /><span class="grow">{cycle.map(short).join(" ⇄ ")}</span></a>)}
      {[...Map.groupBy(names, (name) => bands.get(name) ?? "Services")].map(([band, members]) => <><h3>{band}</h3>{members.map(row)}</>)}
      {!names.length && <p class="muted">No service has that in its name.</p>}
      {map.unknowns.length > 0 && <a class="notice warn" href="/unknowns">{count(map.unknowns.length, "place")} could not be followed, so links may be missing.</a>}
    </>
  );
}

export function ServicePanel({ system, service, profile }: { system: System; service: Service; profile?: ServiceProfile }) {
  const unknowns = system.map.unknowns.filter((u) => service.dir === "." || u.file.startsWith(`${service.dir}/`));
  const side = (title: string, connections: Connection[], other: (c: Connection) => string) => connections.length > 0 && (
    <>
      <h3>{title}</h3>
      {connections.map((c) => (
        <a class="row" href={selecting({ link: c.id })} title={other(c)}>
          <LineSample line={c.line} /><span class="name">{system.short(other(c))}</span><small>{viaName(c.via)} · {c.links.length}</small>
        </a>
      ))}
    </>
  );
  return (
    <>
      {system.map.services.length > 1 && <Back />}
      <h2>{service.name}</h2>
      <dl>
        <dt>Folder</dt><dd>{service.dir}</dd>
        <dt>Owner</dt><dd>{profile?.owners.join(", ") || <span class="muted">none declared</span>}</dd>
        {Boolean(profile?.capabilities.length) && <><dt>Carries</dt><dd>{profile?.capabilities.join(", ")}</dd></>}
      </dl>
      <a class="button primary" href={impactOf(boxID(service.name))}>What if this changes?</a>
      {side("Incoming", system.connections.filter((c) => c.to === service.name && !c.external), (c) => c.from)}
      {side("Outgoing", system.connections.filter((c) => c.from === service.name), (c) => c.to)}
      {unknowns.length > 0 && <h3>Unknowns</h3>}
      <Some of={unknowns} first={3}>{(u) => <UnknownRow unknown={u} />}</Some>
      {service.endpoints.length > 0 && <h3>{count(service.endpoints.length, "endpoint")}</h3>}
      <Some of={service.endpoints} first={12}>{(name) => <a class="endpoint" href={impactOf(name)}><code>{name}</code></a>}</Some>
    </>
  );
}

export function ConnectionPanel({ connection: c }: { connection: Connection }) {
  return (
    <>
      <Back />
      <h2><a href={selecting({ service: c.from })}>{c.from}</a> → {c.external ? c.to : <a href={selecting({ service: c.to })}>{c.to}</a>}</h2>
      <p class="muted"><LineSample line={c.line} /> {viaName(c.via)} · {count(c.links.length, "operation")}</p>
      <Some of={c.links} first={30}>
        {(link, i) => (
          <Fold open={i === 0} summary={<code class="grow">{link.operation}</code>}>
            <Some of={link.evidence} first={3}>{(at) => <Source at={at} />}</Some>
            <a href={impactOf(link.node)}>What if this changes?</a>
          </Fold>
        )}
      </Some>
    </>
  );
}
