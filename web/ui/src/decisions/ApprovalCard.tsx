import { useState } from "preact/hooks";
import { call, useAction, useApi } from "../api/client";
import type { Approval, Decision, Identity } from "../api/types";
import { Failure } from "../parts/states";
import { moment, spoken } from "../parts/words";
import { digits } from "../shell/address";

const done: Record<string, string> = {
  request: "asked for approval", approve: "approved", reject: "rejected", "ask-evidence": "asked for evidence", delegate: "delegated", escalate: "escalated", expire: "withdrew the request",
};

/** The server decides who may act. A refusal is shown in its words. */
export function ApprovalCard({ decision, who, onActed }: { decision: Decision; who: Identity; onActed: () => void }) {
  const route = `/approvals/${digits(decision.change_id)}`;
  const request = useApi<Approval>(decision.approval && route);
  const [note, setNote] = useState("");
  const { busy, error, run } = useAction();
  const act = (action: string) => () => run(async () => {
    await call(route, { action, note });
    setNote("");
    request.retry();
    onActed();
  });
  const status = request.data?.status ?? decision.approval?.status;
  const waiting = request.data?.waiting ?? decision.required_approvers;
  const answerable = Boolean(who.name) && status !== "rejected" && status !== "expired";
  const askable = status !== "pending" && status !== "approved";
  return (
    <section class="card" aria-label="Approval">
      <div class="row"><h3 class="grow">Approval</h3><span class={`tag ${status}`}>{spoken(status ?? "not asked for")}</span></div>
      {waiting.length > 0 && <p>Needs <b>{waiting.join(" and ")}</b>.</p>}
      {request.data?.history.map((e) => (
        <p class="event"><b>{e.by || "BizGuard"}</b> {done[e.action] ?? e.action} <small>{moment(e.time)}</small>{e.note && <q>{e.note}</q>}</p>
      ))}
      {status !== "approved" && (
        <>
          {(answerable || askable) && <textarea aria-label="Note" placeholder="A note. A rejection needs one." value={note} onInput={(e) => setNote(e.currentTarget.value)} />}
          <div class="actions">
            {answerable && <button class="primary" disabled={busy} onClick={act("approve")}>Approve</button>}
            {answerable && <button disabled={busy || !note.trim()} onClick={act("reject")}>Reject</button>}
            {askable && <button disabled={busy} onClick={act("request")}>Ask the owners</button>}
          </div>
          {!who.name && <p class="muted">This server has no sign-in. Answer with <code>bizguard approval</code> at a terminal, or start it with <code>--tokens</code>.</p>}
        </>
      )}
      {error && <Failure error={error} />}
    </section>
  );
}
