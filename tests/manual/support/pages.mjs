import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { remark } from "remark";
import { selectAll } from "unist-util-select";
import { ROOT } from "../../installs/support.mjs";

const LIST = ["ls-files", "--cached", "--others", "--exclude-standard", "*.md"];

/** The project's pages, from the checkout's top folder. New ones count before they are committed. */
export const PAGES = execFileSync("git", LIST, { cwd: ROOT, encoding: "utf8" })
  .trim()
  .split("\n")
  .filter((name) => existsSync(join(ROOT, name)));

export const read = (file) => readFileSync(resolve(ROOT, file), "utf8");

/** A page's nodes of one type, in order. A `code` node has a `lang` and a `value`, and a `link` has a `url`. */
export const nodes = (type, page) => selectAll(type, remark().parse(read(page)));
