import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { remark } from "remark";
import { selectAll } from "unist-util-select";
import { ROOT } from "../../installs/support.mjs";

/** The project's files that match, from the checkout's top folder. New ones count before they are committed. */
export function files(pattern) {
  const args = ["ls-files", "--cached", "--others", "--exclude-standard", pattern];
  const names = execFileSync("git", args, { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
  return names.filter((name) => existsSync(join(ROOT, name)));
}

export const PAGES = files("*.md");

export const read = (file) => readFileSync(resolve(ROOT, file), "utf8");

/** A page's nodes of one type, in order. A `code` node has a `lang` and a `value`, and a `link` has a `url`. */
export const nodes = (type, page) => selectAll(type, remark().parse(read(page)));
