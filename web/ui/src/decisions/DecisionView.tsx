import { useApi } from "../api/client";
import type { Decision, DecisionRecord, Finding, Identity } from "../api/types";
import { Code, PlaceName, Prose, TestRow, UnknownRow, Witness } from "../parts/code";
import { KindIcon } from "../parts/kinds";
import { Fold, Loaded, Some } from "../parts/states";
import { commandLine, count, moment, spoken } from "../parts/words";
import { decisionAt, digits, go, impactOf, serviceAt } from "../shell/address";
import { ApprovalCard } from "./ApprovalCard";
import { Diff } from "./Diff";
import { Badge, tones } from "./verdict";

export function DecisionView({ id, who }: { id: string; who: Identity }) {
  const record = useApi<DecisionRecord>(`/decisions/${id}/record`);
  const change = record.data?.decision.change_id;
  const newest = useApi<Decision>(change && `/decisions/${digits(change)}`);
  const acted = () => {
    record.retry();
    newest.retry();
    go(decisionAt(change ?? id), true);
  };
  return (
    <div class="page wide">
      <a class="back" href="/decisions">← All decisions</a>
      <Loaded from={record}>
        {({ decision: d, diff, actor, time }) => (
          <>
            <header class={`verdict ${tones[d.decision]}`}>
              <h1>{d.decision}</h1>
              <p><Prose text={d.summary} /></p>
              <small>{moment(time)}{actor && ` · ${actor}`} · change {digits(d.change_id).slice(0, 12)} · fingerprint {digits(d.fingerprint).slice(0, 12)}</small>
            </header>
            {newest.data && digits(d.change_id) !== id && newest.data.decision !== d.decision && (
              <a class="notice info" href={decisionAt(d.change_id)}>This change has a newer decision: {newest.data.decision}. Open it.</a>
            )}
            <div class="columns decision">
              <div>
                <Some of={d.findings} first={10}>{(f, i) => <FindingCard finding={f} open={i < 2} />}</Some>
                {diff && <div class="card"><h3>The change</h3><Diff diff={diff} findings={d.findings} /></div>}
              </div>
              <div>
                {(d.approval || d.decision === "REQUIRE_APPROVAL") && <ApprovalCard decision={newest.data ?? d} who={who} onActed={acted} />}
                <Consequences decision={d} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}

function FindingCard({ finding: f, open }: { finding: Finding; open: boolean }) {
  return (
    <article class="card">
      <div class="row"><Badge verdict={f.decision} /><b class="name">{f.rule}</b>{f.before && <span class="tag">before</span>}{f.file && <PlaceName at={f} />}</div>
      <p class="message"><Prose text={f.message} /></p>
      {f.source && <div class="snippet"><Code text={f.source.trim()} /></div>}
      <dl>
        {f.breaks.length > 0 && <><dt>Breaks</dt><dd>{f.breaks.map((name) => <a class="tag bad" href={serviceAt(name)}>{name}</a>)}</dd></>}
        {f.remedy && <><dt>Remedy</dt><dd>{f.remedy}</dd></>}
      </dl>
      {f.evidence.length > 0 && <Fold open={open} summary={<b>Witness, in {count(f.evidence.length, "step")}</b>}><Witness steps={f.evidence} /></Fold>}
    </article>
  );
}

function Consequences({ decision: d }: { decision: Decision }) {
  const broken = new Set(d.findings.flatMap((f) => f.breaks));
  // Each finding shows its own remedy.
  const next = d.next_actions.filter((a) => a.kind !== "fix");
  const unread = d.checked.files.filter((file) => !file.format).map((file) => `${file.path} was only scanned for secrets`);
  return (
    <div class="card">
      {next.length > 0 && <h3>Next</h3>}
      <Some of={next} first={3}>{(a) => <><p>{a.description}</p>{a.command && <div class="snippet"><code>{commandLine(a.command)}</code></div>}</>}</Some>
      {d.required_tests.length > 0 && <h3>Required tests</h3>}
      {d.required_tests.map((t) => <TestRow test={t} outcome={d.test_results?.findLast((r) => r.test === t.name && r.dir === t.dir)?.outcome ?? "not run"} />)}
      {d.impact.services.length > 0 && <h3>Reaches {count(d.impact.services.length, "service")}</h3>}
      <Some of={d.impact.services} first={8}>
        {(s) => (
          <Fold summary={<><span class="name">{s.name}</span>{broken.has(s.name) ? <span class="tag bad">breaks</span> : <small>{s.path.length ? count(s.path.length, "step") : "changed"}</small>}</>}>
            <Witness steps={s.path.map((step) => ({ ...step, note: `${step.name} (${spoken(step.type)})` }))} />
            <a href={serviceAt(s.name)}>Show on the map</a>
          </Fold>
        )}
      </Some>
      {d.impact.changed_count > 0 && <h3>Changes {count(d.impact.changed_count, "symbol")}</h3>}
      <Some of={d.impact.changed} first={6}>
        {(n) => <a class="row" href={n.how === "added" ? undefined : impactOf(n.id)} title={n.name}><KindIcon type={n.type} /><span class="name">{n.name}</span><small>{n.how}</small></a>}
      </Some>
      {d.unknowns.length > 0 && <h3>Unknowns</h3>}
      <Some of={d.unknowns} first={4}>{(u) => <UnknownRow unknown={u} live={false} />}</Some>
      {d.advised_tests.length > 0 && <h3>Advised tests</h3>}
      <Some of={d.advised_tests} first={4}>{(t) => <TestRow test={t} />}</Some>
      <h3>Checked</h3>
      <p class="muted">{[...d.checked.checks, ...d.checked.rules].join(", ") || "Nothing"}</p>
      {d.checked.gaps.length + unread.length > 0 && <h3>Not checked</h3>}
      <Some of={[...d.checked.gaps, ...unread]} first={5}>{(gap) => <p class="muted">{gap}</p>}</Some>
    </div>
  );
}
