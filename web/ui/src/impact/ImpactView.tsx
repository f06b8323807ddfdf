import { useMemo } from "preact/hooks";
import { useApi, type ApiError } from "../api/client";
import type { Direction, Explanation, Reach, ServiceMap } from "../api/types";
import { Diagram, LineSample } from "../diagram/Diagram";
import { PlaceName } from "../parts/code";
import { KindIcon, KindLegend, typeName } from "../parts/kinds";
import { Empty, Loaded, Some } from "../parts/states";
import { count } from "../parts/words";
import { focusSearch } from "../shell/Search";
import { go, here, impactOf, param, ruleAt, serviceAt } from "../shell/address";
import { About, Levels, Path } from "./lists";
import { groupID, leadingTo, pictureOf } from "./picture";

const directions: Record<Direction, { tab: string; none: string }> = {
  dependants: { tab: "What depends on it", none: "No production code is known to depend on this" },
  dependencies: { tab: "What it depends on", none: "This depends on nothing in the workspace" },
  lineage: { tab: "Field lineage", none: "This value is not known to flow anywhere" },
};
const valueTypes = ["column", "field", "wire_field", "event_field"];
const firstDepth = 4;

export function ImpactView() {
  const symbol = param("symbol");
  return symbol ? <Explorer symbol={symbol} /> : <Start />;
}

/** Offers the operations that the most services share. */
function Start() {
  const links = useApi<ServiceMap>("/services").data?.links.filter((l) => l.via !== "gateway") ?? [];
  const shared = [...Map.groupBy(links, (l) => l.node).values()].sort((a, b) => b.length - a.length).slice(0, 8);
  return (
    <div class="page narrow">
      <Empty title="What happens if I change this?">
        <p>Name a class, method, field, endpoint, column or topic, and see all that depends on it across services, with the code that proves each step.</p>
        <button class="primary" onClick={focusSearch}>Search</button>
      </Empty>
      {shared.length > 0 && (
        <div class="card">
          <h3>Most shared between services</h3>
          {shared.map(([l, ...more]) => l && (
            <a class="row" href={impactOf(l.node)}>
              <KindIcon type={l.via === "table" ? "table" : l.via === "message" ? "topic" : "endpoint"} /><span class="name">{l.operation}</span><small>{count(more.length + 1, "link")}</small>
            </a>
          ))}
        </div>
      )}
    </div>
  );
}

function Explorer({ symbol }: { symbol: string }) {
  const direction = (Object.keys(directions) as Direction[]).find((d) => d === param("direction")) ?? "dependants";
  const explanation = useApi<Explanation>("/explain", { symbol, limit: 1 });
  const reach = useApi<Reach>("/reach", { symbol, direction });
  if (explanation.error?.code.endsWith("_NAME")) return <Candidates error={explanation.error} />;
  return (
    <div class="page full">
      <Loaded from={explanation} doing="Following the graph">
        {(about) => (
          <>
            <Heading about={about} />
            <nav class="tabs" aria-label="Direction">
              {(Object.keys(directions) as Direction[]).filter((d) => d !== "lineage" || valueTypes.includes(about.nodes[0].type)).map((d) => (
                <a href={here({ direction: d, depth: undefined, to: undefined, group: undefined })} aria-current={d === direction ? "page" : undefined}>{directions[d].tab}</a>
              ))}
            </nav>
            <Loaded from={reach} doing="Following the graph">{(r) => <Result symbol={symbol} about={about} reach={r} direction={direction} />}</Loaded>
          </>
        )}
      </Loaded>
    </div>
  );
}

/** A name that means nothing, or several things, is answered with a line for each candidate. */
function Candidates({ error }: { error: ApiError }) {
  const ids = [...error.message.matchAll(/^ {2}(.+?) {2}\(/gm)].map((match) => match[1] ?? "");
  return (
    <div class="page">
      <Empty title={error.message.replace(/(; similar)?:\n[^]*/, "")}>{ids.length ? "Choose one, or search again." : error.remedy}</Empty>
      {ids.length > 0 && (
        <div class="card">
          {ids.map((id) => <a class="row" href={impactOf(id)} title={id}><span class="name">{id.replace(/^code:.*\/([a-z0-9_]+\.)*/, "")}</span><small>{id.split("/")[2]}</small></a>)}
        </div>
      )}
    </div>
  );
}

function Heading({ about }: { about: Explanation }) {
  const n = about.nodes[0];
  return (
    <header class="subject">
      <div>
        <h1><KindIcon type={n.type} />{n.name}</h1>
        <p class="muted">
          {typeName(n.type)}{n.service && n.type !== "service" && <> in <a href={serviceAt(n.service)}>{n.service}</a></>}{n.file && <> · <PlaceName at={{ file: n.file, line: n.line ?? 0 }} /></>}
          {" · "}{about.owners.length ? `owned by ${about.owners.join(", ")}` : "no owner declared"}
        </p>
      </div>
      <dl>
        <dt>Reaches {count(about.services.length, "service")}</dt>
        <dd>
          <Some of={about.services} first={6}>
            {(s) => <a class="tag" href={s.path.length ? here({ direction: undefined, group: undefined, to: s.path.at(-1)?.to }) : serviceAt(s.name)}>{s.name}</a>}
          </Some>
        </dd>
        {about.invariants.length + about.capabilities.length > 0 && <dt>Bears on</dt>}
        <dd>
          {about.invariants.map((id) => <a class="tag business" href={ruleAt(id)}>rule {id}</a>)}
          {about.capabilities.map((id) => <span class="tag">{id}</span>)}
        </dd>
      </dl>
    </header>
  );
}

function Result({ symbol, about, reach, direction }: { symbol: string; about: Explanation; reach: Reach; direction: Direction }) {
  const furthest = reach.groups.at(-1)?.distance ?? 0;
  const depth = Math.min(furthest, Math.max(1, Math.trunc(Number(param("depth"))) || (furthest <= firstDepth + 1 ? furthest : firstDepth)));
  const picture = useMemo(() => pictureOf(reach, direction, depth, about.unknowns), [reach, direction, depth, about]);
  const to = param("to"), chosen = to ?? param("group");
  const lit = chosen && picture.boxes.some((box) => box.id === chosen) ? leadingTo(picture, chosen, direction) : undefined;
  const select = (id?: string) => {
    const box = picture.boxes.find((b) => b.id === (picture.arrows.find((a) => a.id === id)?.[direction === "dependencies" ? "from" : "to"] ?? id));
    go(here({ to: box?.look === "plain" || box?.look === "entry" ? box.id : undefined, group: reach.groups.some((g) => groupID(g) === box?.id) ? box?.id : undefined }));
    if (box?.look === "unknown") requestAnimationFrame(() => document.getElementById("unknowns")?.scrollIntoView({ behavior: "smooth" }));
  };
  return (
    <>
      <div class="card flush">
        {reach.total > 0 && (
          <div class="toolbar">
            <span class="grow"><b>{count(reach.total, "symbol")}</b> <span class="muted">up to {count(furthest, "step")} away</span></span>
            <span class="muted">Drawn to step {depth}</span>
            <div class="joined">
              <button disabled={depth <= 1} onClick={() => go(here({ depth: depth - 1 }), true)}>One step less</button>
              <button disabled={depth >= furthest} onClick={() => go(here({ depth: depth + 1 }), true)}>One step more</button>
            </div>
          </div>
        )}
        {reach.total ? (
          <Diagram picture={picture} name={about.nodes[0].name} lit={lit} selected={chosen} onSelect={select}>
            <KindLegend />
            <span><i class="swatch entry" />another service</span>
            <span><LineSample line="proven" />proven</span>
            <span><LineSample line="unproven" />unknown or declared</span>
          </Diagram>
        ) : <Empty title={directions[direction].none}>What <a href="/unknowns">could not be followed</a> is not counted.</Empty>}
      </div>
      <div class="columns">
        {reach.total > 0 && <Levels symbol={symbol} direction={direction} groups={reach.groups} depth={depth} />}
        <div class="beside">{to ? <Path key={to} symbol={symbol} direction={direction} seed={reach.seeds[0]} to={to} /> : <About about={about} />}</div>
      </div>
    </>
  );
}
