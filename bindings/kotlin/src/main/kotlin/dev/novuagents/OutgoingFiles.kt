package dev.novuagents

import dev.novuagents.ffi.inlineFileLimit
import dev.novuagents.ffi.nativeFileFromBytes
import dev.novuagents.ffi.nativeFileFromPath

/**
 * A file that travels inside the request. Its media type follows from [filename].
 *
 * @throws NovuException when [bytes] is empty or over 5 MiB.
 */
fun OutgoingFile.Companion.fromBytes(filename: String, bytes: ByteArray): OutgoingFile {
    Walk("filename").visit(filename)
    return callNative { nativeFileFromBytes(filename, bytes.cutJustPast(inlineFileLimit().toInt())) }
}

/**
 * Reads a file now, blocking the thread, and names the attachment after it.
 *
 * @throws NovuException when it cannot be read, is empty or is over 5 MiB.
 */
fun OutgoingFile.Companion.fromPath(path: String): OutgoingFile =
    callNative { nativeFileFromPath(path.checked("path")) }

/** A file that Novu downloads from a public URL. */
fun OutgoingFile.Companion.fromUrl(filename: String, url: String): OutgoingFile =
    OutgoingFile(filename, url = url)

/** One byte past a limit is enough to be refused, so the rest need not be copied into Rust. */
internal fun ByteArray.cutJustPast(limit: Int): ByteArray = if (size > limit + 1) copyOf(limit + 1) else this
