export { type Agent, type Answer, agent, type Handler, type Handlers, SUPPRESS } from "./agent.js";
export {
  type Accepted,
  Bridge,
  type BridgeOptions,
  type CloseOptions,
  type CutOff,
  type Delivery,
  type RunOptions,
} from "./bridge.js";
export type { ChatContext, ChatCredentials, ChatCredentialsOptions } from "./chat.js";
export { Client } from "./client.js";
export type {
  ActionContext,
  Context,
  LlmMessage,
  MessageContext,
  ReactionContext,
  ReceivedAttachment,
  ReceivedMessage,
  ReceivedReaction,
  ToolApprovalContext,
  ToolDecision,
} from "./context.js";
export {
  type ErrorKind,
  type FailedEffect,
  NovuError,
  type NovuErrorDetails,
  type Outcome,
  type Violation,
} from "./errors.js";
export { InlineSkill, OutgoingFile } from "./files.js";
export * as cards from "./generated/card-helpers.js";
export type * from "./generated/index.js";
export type { BridgeResponse, NodeRequest, NodeResponse } from "./hosts.js";
export type { Logger } from "./logs.js";
export type { ListOptions, ManageOptions } from "./manage/caller.js";
export type { Agents, Conversations, Skills } from "./manage/index.js";
export type * from "./manage/options.js";
export type { EditOptions, MessageContent, MessageHandle } from "./message.js";
export type { Metadata } from "./metadata.js";
export type { CallOptions, ClientOptions } from "./options.js";
export type { TurnOptions } from "./own-turn.js";
export type { Content, ReplyRequest } from "./request.js";
export type { Question, QuestionOptions, ReplyOptions, TriggerOptions, Turn } from "./turn.js";
export { validateReply } from "./validate.js";
