import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { call, refuse } from "./addon.js";
import type { CoreFile } from "./addon-types.js";
import type { OutgoingFile as WireFile, InlineSkill as WireSkill } from "./generated/index.js";
import { toText } from "./json.js";

/** An attachment. It has exactly one of `data` and `url`. */
export type OutgoingFile = WireFile;

/** Makes attachments, for the `files` of a message. */
export const OutgoingFile = {
  /**
   * A file that travels inside the request. Its media type follows from `filename`.
   * @throws {NovuError} Of kind `validation`, when `bytes` is empty or over 5 MiB.
   */
  fromBytes(filename: string, bytes: ArrayBufferView | ArrayBuffer): OutgoingFile {
    const name = toText("filename", filename);
    const view = toBytes(bytes);
    return toFile(call((core) => core.fileFromBytes(name, view)));
  },

  /**
   * Reads a file now, synchronously, and names the attachment after it.
   * @throws {NovuError} Of kind `validation`, when it cannot be read, is empty or is over 5 MiB.
   */
  fromPath(path: string | URL): OutgoingFile {
    const text = toPath(path, "use `OutgoingFile.fromUrl`");
    return toFile(call((core) => core.fileFromPath(text)));
  },

  /** A file that Novu downloads from a public URL. */
  fromUrl(filename: string, url: string | URL): OutgoingFile {
    const name = toText("filename", filename);
    const address = toText("url", url instanceof URL ? url.href : url);
    return toFile(call((core) => core.fileFromUrl(name, address)));
  },
};

/** One `SKILL.md`, with no other files. */
export type InlineSkill = WireSkill;

/** Makes the source of a skill, for `skills.upload`. */
export const InlineSkill = {
  /**
   * Reads a `SKILL.md` now, synchronously. It may be UTF-8, or UTF-16 with a byte-order mark.
   * @throws {NovuError} Of kind `validation`, when it cannot be read.
   */
  fromPath(path: string | URL): InlineSkill {
    const text = toPath(path, 'for GitHub, use `{ type: "github-url", url }`');
    return JSON.parse(call((core) => core.readSkill(text)));
  },
};

function toFile([text, data]: CoreFile): OutgoingFile {
  return data === null ? JSON.parse(text) : { ...JSON.parse(text), data };
}

function toBytes(bytes: unknown): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (types.isArrayBuffer(bytes)) return new Uint8Array(bytes);
  return refuse(
    "wrong-type",
    "bytes",
    "must be a Buffer, typed array or ArrayBuffer; use `Buffer.from(text)`",
  );
}

function toPath(path: string | URL, fix: string): string {
  if (!(path instanceof URL)) return toText("path", path);
  try {
    return fileURLToPath(path);
  } catch {
    return refuse("file-unreadable", "path", `is not the URL of a local file; ${fix}`);
  }
}
