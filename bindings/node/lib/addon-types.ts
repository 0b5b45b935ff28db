// Declares what `src/*.rs` exports. Data crosses as JSON text.

export type Level = "error" | "warn" | "info" | "debug";
export type CoreRecord = { level: Level; name: string; line: string; fields: string; failure?: string };
/** Starting a piece of work says whether to start pulling its link's steps. */
export type MustPull = boolean;
/** The token, or why there is none. */
export type TokenAnswer = [isToken: boolean, text: string];
/** Strings that cross beside a JSON text, each with the JSON pointer of its place there. */
export type LongStrings = [pointer: string, text: string][];
type Call = [idempotencyKey: string | undefined, timeoutMs: number | undefined];
/** A file less its data, and that data. */
export type CoreFile = [file: string, data: string | null];

export type Step =
  | { type: "Begin"; ticket: number }
  | { type: "Respond"; ticket: number; response: CoreResponse }
  | { type: "Invoke"; ticket?: number; id: number; invocation: Invocation }
  | { type: "Cancel"; ticket?: undefined; id: number }
  | { type: "End"; ticket: number; value?: string; failure?: string }
  | { type: "Log"; ticket?: number; record: CoreRecord };
type OnSteps = (steps: Step[]) => void;

export interface CoreLink {
  next(): Promise<[steps: Step[], hasMore: boolean]>;
  lastSteps(): Step[];
  canceller(ticket: number): { cancel(): void };
}

export interface CoreWork {
  link: CoreLink;
  ticket: number;
  canceller: { cancel(): void } | undefined;
}

export interface CoreClient {
  apiUrl(): string;
  sendReply(work: CoreWork, agentId: string, request: string, long: LongStrings, options: Call): MustPull;
  rawRequest(work: CoreWork, verb: string, path: string, body: string | undefined, options: Call): MustPull;
  manage(work: CoreWork, method: string, args: string): MustPull;
  list(method: string, args: string): { nextPage(work: CoreWork): MustPull };
  chatCredentials(args: string): string;
}

export interface CoreWait {
  wait(): Promise<string | null>;
}

export interface CoreStream {
  push(chunk: string | null | undefined): void;
  pushEvent(turn: CoreTurn, event: string): void;
  text(): string;
  ended(): Promise<void>;
  finish(): void;
  fail(number: number, description: string): void;
}

export interface CoreTurn {
  call(verb: string, args: string): CoreWait | string | null;
  refuse(rule: string, path: string, message: string): never;
  stream(): [CoreWait, CoreStream];
  streamWriter(): [CoreWait, CoreStream];
  relay(): [CoreWait, CoreStream];
  conversationRef(): string;
  metadata(key?: string): string;
}

type OpenedTurn = [CoreTurn, { end(hasFailed: boolean): void; cancel(): void }, MustPull];

export type CoreRemoteRunner = object;

export interface Invocation {
  open(): [agentId: string, handler: string, failure: string | null, turn: CoreTurn];
  members(name?: string): string;
  llmMessages(): string;
  runInput(work: CoreWork, options: string): MustPull;
  modelMessages(work: CoreWork, format: string, options: string): MustPull;
  runRemote(work: CoreWork, runner: CoreRemoteRunner): MustPull;
  isCancelled(): boolean;
  cancelReason(): string | null;
  download(url: string | undefined, work: CoreWork): Promise<Uint8Array>;
  beginOnce(work: CoreWork, key: string): MustPull;
  finishOnce(work: CoreWork, key: string, result: string): MustPull;
  answer(value: string, isSuppress: boolean): void;
  sendAnswer(value: string, isSuppress: boolean): Promise<void>;
  fail(number: number, description: string): void;
}

export interface CoreRequest {
  setTrace(parent: string, state: string | undefined): void;
  wantsMore(): boolean;
  /** Says whether more is wanted. */
  push(chunk: Uint8Array): boolean;
}

export type CoreResponse = { status: number; headers: Record<string, string>; body: string };

export interface CoreBridge {
  noteSeveralWorkers(sign: string): void;
  stats(): string;
  request(method: string, query: string, signature: string | undefined, statedLength: number): CoreRequest;
  receive(
    work: CoreWork,
    request: CoreRequest,
    hasHook: boolean,
  ): [CoreResponse | null, work: MustPull | null, logged: CoreRecord[] | null];
  start(work: CoreWork): MustPull;
  forget(work: CoreWork, conversationId: string): MustPull;
  closeNow(): void;
  accept(request: CoreRequest): [CoreResponse, delivery: string | null];
  run(work: CoreWork, delivery: string, isFinalAttempt: boolean): MustPull;
  close(work: CoreWork, timeoutMs?: number): MustPull;
}

export interface CoreTestKit {
  act(action: string): Promise<string>;
  conversation(): string;
  connection(): string;
  close(): Promise<void>;
}

export interface Addon {
  Link: new () => CoreLink;
  Client: new (options: string, host: string, provider?: () => Promise<TokenAnswer>) => CoreClient;
  Bridge: new (client: CoreClient, agents: string, options: string) => CoreBridge;
  RemoteRunner: new (url: string, headers: [string, string][], timeoutMs?: number) => CoreRemoteRunner;
  openTurn(client: CoreClient, work: CoreWork, reference: string, options: string): OpenedTurn;
  startTestKit(work: CoreWork, agents: string, options: string, take: OnSteps): Promise<CoreTestKit>;
  looseRecords(): CoreRecord[] | null;
  logAlso(isDebug: boolean): void;
  hookFailed(hook: string, description: string): CoreRecord[];
  JSON_DEPTH: number;
  BODY_BYTES: number;
  JSON_TEXT_BYTES: number;
  cardSchema(): string;
  validateReply(request: string): string;
  refuse(rule: string, path: string, message: string): never;
  refuseLimit(isTooDeep: boolean): never;
  jsonPath(steps: (string | number)[]): string;
  runCommand(commandLine: string[]): number;
  fileFromBytes(filename: string, bytes: Uint8Array): CoreFile;
  fileFromPath(path: string): CoreFile;
  fileFromUrl(filename: string, url: string): CoreFile;
  readSkill(path: string): string;
}
