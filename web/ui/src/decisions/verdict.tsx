import type { RecordSummary, Verdict } from "../api/types";
import { moment } from "../parts/words";
import { decisionAt } from "../shell/address";

export const tones: Record<Verdict, string> = { BLOCK: "bad", CHECK_INCOMPLETE: "unsure", REQUIRE_APPROVAL: "warn", ALLOW_WITH_TESTS: "info", ALLOW: "good" };

export const Badge = ({ verdict }: { verdict: Verdict }) => <span class={`badge ${tones[verdict]}`}>{verdict}</span>;

export const RecordRow = ({ record: r }: { record: RecordSummary }) => (
  <a class="row record" href={decisionAt(r.fingerprint)}>
    <span><Badge verdict={r.decision} /></span><span class="name" title={r.summary}>{r.summary}</span><small>{r.actor}</small><small>{moment(r.time)}</small>
  </a>
);
