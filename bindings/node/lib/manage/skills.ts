import type { CoreClient } from "../addon.js";
import type { SkillSource, UploadedSkill } from "../generated/index.js";
import { Caller, type ManageOptions } from "./caller.js";

/** The custom skills of a connector's account. They need the client's `bearerToken`. */
export class Skills {
  readonly #core: Caller;

  /** @internal */
  constructor(client: CoreClient) {
    this.#core = new Caller(client);
  }

  /**
   * Uploads to a connector, and attaches to no agent. A title that exists gets a new version.
   * @param integrationId The connector's `id`.
   * @param source Such as `InlineSkill.fromPath("SKILL.md")`.
   */
  upload(integrationId: string, source: SkillSource, options?: ManageOptions): Promise<UploadedSkill[]> {
    return this.#core.call("skills.upload", { integrationId, source }, options);
  }
}
