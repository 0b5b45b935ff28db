/** A turn's `ctx.locals`. To give yours types, add members to this interface with `declare module "novu-agents"`. */
export interface Locals {
  [name: string]: unknown;
}
