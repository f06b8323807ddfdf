import { useState } from "preact/hooks";
import { call, useAction, useApi } from "../api/client";
import type { Decision, Page, RecordSummary } from "../api/types";
import { Empty, Failure, Paged } from "../parts/states";
import { decisionAt, go } from "../shell/address";
import { RecordRow } from "./verdict";

export function DecisionsView() {
  const pending = useApi<Page<{ change_id: string; summary: string; waiting: string[] }>>("/approvals", { status: "pending" }).data?.items ?? [];
  return (
    <div class="page">
      <h1>Decisions</h1>
      <p class="muted">May this change go ahead, and what proves it? Judging a diff alters nothing in the workspace.</p>
      <DiffForm />
      {pending.length > 0 && (
        <div class="card">
          <h3>Waiting for approval</h3>
          {pending.map((r) => <a class="row" href={decisionAt(r.change_id)}><span class="name">{r.summary}</span><span class="tag warn">{r.waiting.join(", ")}</span></a>)}
        </div>
      )}
      <div class="card">
        <h3>Recent</h3>
        <Paged<Page<RecordSummary>> path="/decisions">
          {(page) => page.items.length ? distinct(page.items).map((r) => <RecordRow record={r} />) : <Empty title="No decision yet">Those of agents, of CI and of this page gather here.</Empty>}
        </Paged>
      </div>
    </div>
  );
}

/** A change is judged again at each act on it. That is news only if the verdict moves. */
const distinct = (records: RecordSummary[]) => [...Map.groupBy(records, (r) => `${r.change_id} ${r.decision}`).values()].flatMap((same) => same.slice(0, 1));

function DiffForm() {
  const [text, setText] = useState("");
  const [dragging, setDragging] = useState(false);
  const { busy, error, run } = useAction();
  // A file goes as its bytes: a text box would lose its carriage returns and its encoding.
  const judge = (diff?: Blob) => diff && run(async () => go(decisionAt((await call<Decision>("/decisions", diff)).fingerprint)));
  const drag = (e: DragEvent) => {
    if (!e.dataTransfer?.types.includes("Files")) return;
    e.preventDefault();
    setDragging(e.type === "dragover");
    if (e.type === "drop") judge(e.dataTransfer.files[0]);
  };
  return (
    <div class={dragging ? "card paste dragging" : "card paste"} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      <textarea aria-label="Diff" placeholder="Paste the output of git diff, or drop a file here" spellcheck={false} value={text} onInput={(e) => setText(e.currentTarget.value)} />
      {error && <Failure error={error} />}
      <div class="actions">
        <button class="primary" disabled={busy || !text.trim()} onClick={() => judge(new Blob([text]))}>{busy ? "Judging…" : "Judge this change"}</button>
        <label class="button">Choose a file<input type="file" onChange={(e) => judge(e.currentTarget.files?.[0])} /></label>
      </div>
    </div>
  );
}
