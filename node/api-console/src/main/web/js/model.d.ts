// The parts of api.proto and admin.proto that the console reads, in protobuf's JSON form:
// 64-bit numbers are strings, and bytes are Base64.

type Level = "STRONG" | "BOUNDED_STALENESS" | "SESSION" | "CONSISTENT_PREFIX" | "EVENTUAL";

interface Target {
  database: string;
  container: string;
}

interface ApiRequest {
  target?: Partial<Target>;
  [field: string]: unknown;
}

interface ApiResponse {
  status: number;
  subStatus: number;
  message: string;
  body: string;
  etag: string;
  items: string[];
  continuation: string;
  sessionToken: string;
  region: string;
  requestCharge: number;
  scriptLog: string;
  relayedNanos: string;
  indexProgress?: number;
  query?: QueryReport;
  offer: Offer;
  admin: { status: ClusterStatus; faults: Fault[]; usage: PartitionUsage[]; traffic: NodeTraffic[] };
}

interface QueryReport {
  retrievedDocuments: string;
  indexEntries: string;
  nanos: string;
  usedIndexes: string[];
  potentialIndexes: string[];
}

interface Offer {
  throughput: { mode: string; requestUnits: number };
  minimum: number;
  pending: boolean;
}

interface Policy {
  level: Level;
  maxStalenessOps: string;
  maxStalenessSeconds: number;
  failover: "BY_LEVEL" | "MANUAL" | "AUTOMATIC";
  multiWrite: boolean;
}

interface ClusterStatus {
  writeRegion: string;
  epoch: string;
  policy: Policy;
  changeInProgress: string;
  controlLeader: string;
  regions: RegionStatus[];
  nodes: NodeStatus[];
  partitions: PartitionStatus[];
  faults: Fault[];
}

interface RegionStatus {
  name: string;
  membership: "OUT" | "JOINING" | "MEMBER";
  healthy: boolean;
  lagOps: string;
  lagMillis: string;
  tentative: string;
}

interface NodeStatus {
  name: string;
  region: string;
  role: string;
  up: boolean;
  diskFull: boolean;
  draining: boolean;
  replicas: number;
}

interface PartitionStatus extends Target {
  rangeId: string;
  regions: { region: string; leader: string; lagOps: string; rebuilding: boolean }[];
}

interface Fault {
  kind: "HEAL" | "DELAY" | "CUT" | "CUT_ONE_WAY" | "ISOLATE" | "OUTAGE";
  a?: string;
  b?: string;
  roundTripMillis?: number;
  lift?: boolean;
}

interface KeyAmount {
  key: string;
  amount: number;
}

interface RegionUsage {
  region: string;
  requestUnitsPerSecond: number;
  throttlesPerSecond: number;
  hottestKeys: KeyAmount[];
}

interface PartitionUsage extends Target {
  rangeId: string;
  budget: number;
  shared: boolean;
  bytes: string;
  items: string;
  regions: RegionUsage[];
  largestKeys: KeyAmount[];
}

interface NodeTraffic {
  node: string;
  reads: string;
  readNanos: string;
  writes: string;
  writeNanos: string;
}

/** Cosmos DB's JSON for a resource. The members after `_etag` are those of scripts and conflicts. */
interface Resource {
  id: string;
  _rid: string;
  _ts: number;
  _etag: string;
  body: string;
  triggerType?: string;
  triggerOperation?: string;
  operationType: string;
  content: string;
  settled: boolean;
}

/** Fills `root`, and stops its work when `signal` is aborted. */
type View = (root: HTMLElement, params: URLSearchParams, signal: AbortSignal) => void | Promise<void>;

type Child = Node | string | number | false | null | undefined | Child[];

/** Loaded by index.html. */
declare const ace: typeof import("ace-builds");
declare const trustedTypes:
  | { createPolicy(name: string, rules: { createHTML(html: string): string | null }): unknown }
  | undefined;
