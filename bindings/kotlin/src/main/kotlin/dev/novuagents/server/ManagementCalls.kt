// How the management methods cross into Rust.

package dev.novuagents

import dev.novuagents.ffi.Argument
import dev.novuagents.ffi.NativeClient
import dev.novuagents.ffi.NativePages
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow

internal suspend fun <T> Client.manage(
    method: suspend NativeClient.(Map<String, Argument>) -> T,
    add: Arguments.() -> Unit,
): T = call { method(arguments(add = add)) }

/** Each collection starts a list of its own, and frees it however it ends. */
internal fun <Row> Client.rows(
    method: String,
    nextPage: suspend (NativePages) -> List<Row>,
    add: Arguments.() -> Unit,
): Flow<Row> = flow {
    manage({ list(method, it) }, add).use { pages ->
        do {
            val page = awaitNative { nextPage(pages) }
            page.forEach { emit(it) }
        } while (page.isNotEmpty())
    }
}
