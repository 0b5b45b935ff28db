/**
 * The values in `ctx.locals`, which middleware shares with the handler. To give yours types, add members to
 * this interface with `declare module "novu-agents"`.
 */
export interface Locals {
  [name: string]: unknown;
}
