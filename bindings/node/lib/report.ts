// What an operator learns of a bridge.

/** Why a turn was cut off: the user's Stop, a newer message, its deadline, or its bridge or process closing. */
export type CancelReason = "stopped" | "interrupted" | "deadline" | "closed" | (string & {});

/** What `onTurnEnd` is told of a turn. Each attempt has its own. */
export interface TurnReport {
  /** The agent that it was for. */
  readonly agentId: string;
  /** Its conversation. */
  readonly conversationId: string;
  /** Novu's id of its delivery. */
  readonly deliveryId: string;
  /** Novu's name for its event, such as `onMessage`. */
  readonly event: string;
  /** How it ended. It has `failed` if its handler or one of its effects did, whether or not `onError` answered. */
  readonly outcome: "completed" | "failed" | CancelReason;
  /** 1, and one higher each time that a database store runs the delivery again. */
  readonly attempt: number;
  /** From the delivery's arrival to the turn's start, in milliseconds. */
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
  /** The turns that are running. */
  readonly running: number;
  /** The deliveries that this process took, and that are neither running here nor finished. */
  readonly waiting: number;
  /** False once the bridge is closed, and while its store is out of reach. */
  readonly ready: boolean;
}
