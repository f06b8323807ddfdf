// The parts of the API's replies that the view reads. /api/v1/openapi.json describes them whole.

export interface Place { file: string; line: number }
export interface Page<T> { items: T[]; next?: string; total?: number }
export interface Identity { name: string; roles: string[] }

export interface GraphNode { id: string; type: string; name: string; service?: string; file?: string; line?: number; detail?: string; test?: boolean }
export interface Step extends Place { from: string; to: string; name: string; type: string }
export interface Affected extends GraphNode { distance: number; via: Step }
export interface Unknown extends Place { code: string; message: string; remedy?: string; node?: string }
export interface Test { name: string; dir: string; command: string[] | null; file?: string; reason: string }
export interface ServiceImpact { name: string; path: Step[]; symbols: number }

export interface Overview { name: string; files: number; modules: number; services: ServiceProfile[] }
export interface ServiceProfile { name: string; owners: string[]; capabilities: string[] }
export interface Service { name: string; dir: string; endpoints: string[] }
export type Via = "http" | "grpc" | "dubbo" | "message" | "table" | "gateway";
export interface Link { from: string; to: string; via: Via; operation: string; node: string; evidence: Place[] }
export interface ServiceMap { services: Service[]; links: Link[]; external: Link[]; unknowns: Unknown[] }

export type Direction = "dependants" | "dependencies" | "lineage";
export interface Group { distance: number; service: string; count: number; types: Record<string, number>; nodes: Affected[]; after: string[]; through: string[] }
export interface Reach { seeds: [GraphNode, ...GraphNode[]]; total: number; groups: Group[] }
export interface Explanation {
  nodes: [GraphNode, ...GraphNode[]];
  owners: string[];
  services: ServiceImpact[];
  capabilities: string[];
  invariants: string[];
  tests: Test[];
  unknowns: Unknown[];
}

export type Verdict = "BLOCK" | "CHECK_INCOMPLETE" | "REQUIRE_APPROVAL" | "ALLOW_WITH_TESTS" | "ALLOW";
export interface Evidence extends Place { note: string; source?: string; before?: boolean }
export interface Finding extends Place {
  rule: string;
  decision: Verdict;
  message: string;
  source?: string;
  before?: boolean;
  evidence: Evidence[];
  breaks: string[];
  remedy: string;
}
export interface Decision {
  decision: Verdict;
  summary: string;
  change_id: string;
  fingerprint: string;
  findings: Finding[];
  impact: { services: ServiceImpact[]; changed: (GraphNode & { how: string })[]; changed_count: number; affected_count: number };
  unknowns: Unknown[];
  required_tests: Test[];
  advised_tests: Test[];
  required_approvers: string[];
  next_actions: { kind: string; description: string; command?: string[] }[];
  checked: { checks: string[]; rules: string[]; files: { path: string; format?: string }[]; gaps: string[] };
  approval?: { status: string };
  test_results?: { test: string; dir: string; outcome: string }[];
}
export interface DecisionRecord { seq: number; time: string; actor: string; decision: Decision; diff: string }
export interface RecordSummary { seq: number; time: string; actor: string; decision: Verdict; summary: string; change_id: string; fingerprint: string; rules: string[]; files: number }
export interface Approval { status: string; waiting: string[]; history: { action: string; by?: string; time: string; note?: string; owners?: string[] }[] }

export interface RuleStatus {
  rule: { id: string; title?: string; severity?: string; mode?: string; owner?: string; effect?: Record<string, string>; requires: Record<string, unknown>[] };
  status: "holds" | "unknown" | "violated" | "unbound";
  unbound?: string[];
  effects: Evidence[] | null;
  faults: (Place & { message: string; remedy: string; path: Evidence[] | null })[] | null;
  hits: RecordSummary[];
}
export interface Bare extends Place { effect: string; method: string; entry: string; path: Evidence[] }
export interface Passage extends Place { title: string; heading?: string; quote: string; owner?: string; status?: string; rules?: string[]; symbols?: string[] }
export interface Answer { reason?: string; results: Passage[] }
export interface Excerpt { from: number; lines: string[] }
