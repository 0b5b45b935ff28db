// What an operator learns of a bridge.

/** Why a turn was cancelled: the user's Stop, a newer message, its deadline, or a shutdown. */
export type CancelReason = "stopped" | "interrupted" | "deadline" | "closed" | (string & {});

/** How the handling of one event went, for the bridge's `onTurnEnd`. Each attempt has its own. */
export interface TurnReport {
  /** The agent that it was for. */
  readonly agentId: string;
  /** The id of its conversation. */
  readonly conversationId: string;
  /** Novu's id of the event. */
  readonly deliveryId: string;
  /** Novu's name for its event, such as `onMessage`. */
  readonly event: string;
  /** How it ended. It has `failed` if its handler or one of its calls did, even if `onError` answered. */
  readonly outcome: "completed" | "failed" | CancelReason;
  /** Which attempt this was, from 1. It rises when a database store runs the event again. */
  readonly attempt: number;
  /** From the event's arrival to the turn's start, in milliseconds. */
  readonly waitedMs: number;
  /** From the turn's start to its end, in milliseconds. */
  readonly durationMs: number;
  /** How many requests it made to Novu, with their retries. */
  readonly requests: number;
  /** What its handler threw, or the `NovuError` that it failed with, or `undefined`. */
  readonly error: unknown;
}

/** What a bridge is doing in this process. */
export interface BridgeStats {
  /** How many events are being handled. */
  readonly running: number;
  /** How many events this process has accepted that are neither running here nor finished. */
  readonly waiting: number;
  /** False once the bridge is closed, and while its store is out of reach. */
  readonly ready: boolean;
}
