package dev.novuagents.server

import dev.novuagents.Client
import dev.novuagents.awaitNative
import dev.novuagents.ffi.NativeClient
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow

/** Each collection starts a list of its own, and frees it however it ends. */
internal fun <Reader : AutoCloseable, Row : Any> Client.rows(
    next: suspend (Reader) -> Row?,
    start: NativeClient.() -> Reader,
): Flow<Row> = flow {
    call { start() }.use { reader ->
        while (true) emit(awaitNative { next(reader) } ?: break)
    }
}
