// Declares what the addon exports for management and chat credentials. Data crosses as JSON text.

import type { Cancellation, CoreClient } from "./addon.js";

export interface CorePages {
  nextPage(cancellation?: Cancellation): Promise<string>;
}

export interface ManageExports {
  manage(client: CoreClient, method: string, args: string, cancellation?: Cancellation): Promise<string>;
  Pages: new (client: CoreClient, method: string, args: string) => CorePages;
  chatCredentials(client: CoreClient, args: string): string;
  readSkill(path: string): string;
}
