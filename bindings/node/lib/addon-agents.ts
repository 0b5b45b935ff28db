// Declares what the addon exports for turns, the bridge and the test kit. Data crosses as JSON text.

import type { Cancellation, CoreClient } from "./addon.js";
import type { BridgeResponse } from "./hosts.js";

export interface CorePending {
  wait(): Promise<string | null>;
}

export interface CoreStreamWriter {
  push(text: string): void;
  finish(): CorePending;
  interrupt(): Promise<void>;
}

export interface CoreTurn {
  start(verb: string, args: string): CorePending;
  queue(verb: string, args: string): string | null;
  stream(): CoreStreamWriter;
  conversationRef(): string;
  metadataValue(key: string): string | null;
  metadata(): string;
}

export interface CoreOwnTurn {
  turn(): CoreTurn;
  end(hasFailed: boolean, cancellation?: Cancellation): Promise<void>;
  cancel(): void;
}

export interface Invocation {
  target(): [agentId: string, handler: string, failure: string | null];
  turn(): CoreTurn;
  data(): string;
  history(): string;
  llmMessages(): string;
  isCancelled(): boolean;
  over(): Promise<void>;
  download(url?: string, cancellation?: Cancellation): Promise<Uint8Array>;
  answer(content?: string): void;
  suppress(): void;
  fail(number: number, description: string): void;
}

export interface Dispatch {
  next(): Promise<Invocation | null>;
}

export interface AgentOutline {
  id: string;
  handlers: string[];
}

export interface CoreRequest {
  method: string;
  query: string;
  signature: string | undefined;
  /** Left out if it is over the bridge's limit. */
  body: Uint8Array | undefined;
}

export interface CoreBridge {
  maxDeliveryBytes(): number;
  receive(request: CoreRequest): [BridgeResponse, Dispatch | null];
  accept(request: CoreRequest): [BridgeResponse, string | null];
  run(delivery: string, isFinalAttempt: boolean, cancellation?: Cancellation): Dispatch;
  close(timeoutMs?: number): Promise<string>;
}

export interface CoreTestKit {
  act(action: string): Promise<string>;
  conversation(): string;
  connection(): string;
  close(): Promise<void>;
}

export interface AgentExports {
  OwnTurn: new (
    client: CoreClient,
    conversation: string,
    key: string | undefined,
    allowReplyRoute: boolean,
  ) => CoreOwnTurn;
  Bridge: new (
    client: CoreClient,
    agents: AgentOutline[],
    turnDeadlineMs?: number,
    maxDeliveryBytes?: number,
  ) => CoreBridge;
  startTestKit(
    agents: AgentOutline[],
    options: string,
    onInvocation: (invocation: Invocation) => void,
  ): Promise<CoreTestKit>;
}
