import { useEffect, useRef, useState } from "preact/hooks";
import { useApi } from "../api/client";
import type { Affected, Direction, Explanation, GraphNode, Group, Page } from "../api/types";
import { Source, TestRow, UnknownRow } from "../parts/code";
import { KindIcon, typeName } from "../parts/kinds";
import { Fold, Loaded, Paged, Some } from "../parts/states";
import { count, number, spoken } from "../parts/words";
import { here, impactOf, param } from "../shell/address";
import { contents, groupID, isProven, serviceName } from "./picture";

interface Search { symbol: string; direction: Direction }

function useReveal<E extends HTMLElement>(when: unknown) {
  const element = useRef<E>(null);
  useEffect(() => void (when && element.current?.scrollIntoView({ block: "nearest", behavior: "smooth" })), [when]);
  return element;
}

export function Levels({ groups, depth, ...search }: Search & { groups: Group[]; depth: number }) {
  return (
    <div class="card">
      {[...Map.groupBy(groups, (g) => g.distance)].map(([distance, level]) => (
        <>
          <h3>{count(distance, "step")} away</h3>
          <Some of={level} first={12}>{(g) => <GroupRows key={groupID(g)} group={g} open={distance <= depth && level.length <= 3 && g.count <= 7} {...search} />}</Some>
        </>
      ))}
    </div>
  );
}

function GroupRows({ group: g, open, ...search }: Search & { group: Group; open: boolean }) {
  const [more, setMore] = useState(false);
  const chosen = param("group") === groupID(g);
  const row = (n: Affected) => (
    <a class="row" href={here({ to: n.id, group: undefined })} aria-current={n.id === param("to")} title={n.id}>
      <KindIcon type={n.type} /><span class="name">{n.name || n.id}</span><small>{typeName(n.type)}</small>
    </a>
  );
  return (
    <div ref={useReveal<HTMLDivElement>(chosen)}>
      <Fold key={chosen} open={open || chosen} summary={<><b class="name">{serviceName(g.service)}</b><small>{contents(g)}</small></>}>
        {g.nodes.map(row)}
        {g.count > g.nodes.length && (more
          ? <Paged<Page<Affected>> path="/reach/nodes" params={{ ...search, distance: g.distance, service: g.service, cursor: g.nodes.length, limit: 100 }}>{(page) => page.items.map(row)}</Paged>
          : <button class="more" onClick={() => setMore(true)}>{number(g.count - g.nodes.length)} more</button>)}
      </Fold>
    </div>
  );
}

export function Path({ seed, to, ...search }: Search & { seed: GraphNode; to: string }) {
  const path = useApi<{ nodes: Affected[] }>("/reach/path", { ...search, to });
  const card = useReveal<HTMLDivElement>(path.data);
  const name = (n: GraphNode) => <><KindIcon type={n.type} /><a class="name" href={impactOf(n.id)} title="Explore from here">{n.name || n.id}</a></>;
  return (
    <div class="card" ref={card} role="region" aria-label="Path">
      <div class="row"><h3 class="grow">Shortest path, with the code at each hop</h3><a href={here({ to: undefined })}>Close</a></div>
      <Loaded from={path}>
        {({ nodes }) => nodes.length ? (
          <ol class="trail">
            <li><div class="row">{name(seed)}<small>{seed.service}</small></div></li>
            {nodes.map((n) => (
              <li class={isProven(n.via.type) ? undefined : "unproven"}>
                <div class="row">{name(n)}<span class="tag">{spoken(n.via.type)}</span><small>{n.service}</small></div>
                {n.via.file && <Source at={n.via} around={1} />}
              </li>
            ))}
          </ol>
        ) : <p class="muted">No edge leads there in this direction.</p>}
      </Loaded>
    </div>
  );
}

export function About({ about: { nodes: [n], tests, unknowns } }: { about: Explanation }) {
  return (
    <div class="card">
      {n.file && n.line && <><h3>Declaration</h3><Source at={{ file: n.file, line: n.line }} around={3} /></>}
      {unknowns.length > 0 && <h3 id="unknowns">Where the proof ends</h3>}
      <Some of={unknowns} first={5}>{(u) => <UnknownRow unknown={u} />}</Some>
      <h3>Tests that reach it</h3>
      <Some of={tests} first={6}>{(test) => <TestRow test={test} />}</Some>
      {!tests.length && <p class="muted">No test is known to reach it.</p>}
    </div>
  );
}
