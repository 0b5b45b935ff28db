// A user's project, with a copy of the package beside the frameworks. In the checkout itself, the
// package would find its own copies of them.

import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { PACKAGE, temporaryFolder } from "../../../../bindings/node/test/support/fixtures.mjs";

const outer = temporaryFolder();
symlinkSync(
  fileURLToPath(new URL("../node_modules", import.meta.url)),
  join(outer, "node_modules"),
  "junction",
);

export const PROJECT = join(outer, "project");
const installed = join(PROJECT, "node_modules/novu-agents");
mkdirSync(installed, { recursive: true });
for (const name of ["package.json", "dist"]) {
  // The addon is large, and no adapter loads it.
  cpSync(join(PACKAGE, name), join(installed, name), {
    recursive: true,
    filter: (path) => !path.endsWith(".node"),
  });
}

/** For a test that runs the copy itself. */
export function installAddon() {
  const addon = `dist/novu-agents.${process.platform}-${process.arch}.node`;
  cpSync(join(PACKAGE, addon), join(installed, addon));
}

writeFileSync(join(PROJECT, "import.mjs"), "export default (name) => import(name);");

export const { default: importInstalled } = await import(pathToFileURL(join(PROJECT, "import.mjs")));
