// This machine's packages, which `cargo xtask test manual` makes.

import { join } from "node:path";
import { ARCH, packaged, ROOT } from "../../installs/support.mjs";

export const WHEEL = packaged("wheels", new RegExp(`-abi3-((many)?linux|macosx)_.*(${ARCH}|arm64).whl$`));
export const TARBALLS = [
  /^novu-agents-\d/,
  new RegExp(`^novu-agents-${process.platform}-${process.arch}-\\d`),
].map((name) => packaged("npm", name));

/** Type-check the project in the current folder, with the checkout's checkers. */
export const MYPY = `"${join(ROOT, "bindings/python/.venv/bin/mypy")}" --strict --python-executable .venv/bin/python`;
export const TSC = `"${join(ROOT, "bindings/node/node_modules/.bin/tsc")}" --noEmit --strict --skipLibCheck --module nodenext --types node`;
