import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { call, refuse } from "./call.js";
import type { OutgoingFile as WireFile } from "./generated/index.js";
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
    return JSON.parse(call((core) => core.fileFromBytes(name, view)));
  },

  /**
   * Reads a file now, synchronously, and names the attachment after it.
   * @throws {NovuError} Of kind `validation`, when it cannot be read, is empty or is over 5 MiB.
   */
  fromPath(path: string | URL): OutgoingFile {
    const text = toText("path", path instanceof URL ? toPath(path) : path);
    return JSON.parse(call((core) => core.fileFromPath(text)));
  },

  /** A file that Novu downloads from a public URL. */
  fromUrl(filename: string, url: string | URL): OutgoingFile {
    const name = toText("filename", filename);
    const address = toText("url", url instanceof URL ? url.href : url);
    return JSON.parse(call((core) => core.fileFromUrl(name, address)));
  },
};

function toBytes(bytes: unknown): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (types.isArrayBuffer(bytes)) return new Uint8Array(bytes);
  return refuse(
    "wrong-type",
    "bytes",
    "must be a Buffer, typed array or ArrayBuffer; use `Buffer.from(text)`",
  );
}

function toPath(url: URL): string {
  try {
    return fileURLToPath(url);
  } catch {
    return refuse("file-unreadable", "path", "is not the URL of a local file; use `OutgoingFile.fromUrl`");
  }
}
