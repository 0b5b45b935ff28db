// How a call that suspends becomes one that blocks, or a future, and the other way round.

package dev.novuagents.java

import dev.novuagents.asInterruptibleFlow
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.emitAll
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.future.future
import kotlinx.coroutines.runBlocking
import java.util.concurrent.CancellationException
import java.util.concurrent.CompletableFuture
import java.util.stream.Stream

/** Java's compiler knows of no `InterruptedException` here, so the thread keeps its flag in place of that. */
internal fun <T> blocking(call: suspend () -> T): T = try {
    runBlocking { call() }
} catch (interruption: InterruptedException) {
    Thread.currentThread().interrupt()
    throw CancellationException("The thread was interrupted.").apply { initCause(interruption) }
}

/** The call starts before this returns, which keeps effects in order. What follows the future may block. */
internal fun <T> future(call: suspend () -> T): CompletableFuture<T> =
    CoroutineScope(Dispatchers.IO).future(start = CoroutineStart.UNDISPATCHED) { call() }

internal fun voidFuture(call: suspend () -> Unit): CompletableFuture<Void?> = future {
    call()
    null
}

/** Closes the stream however it ends, since it may hold a connection to a model. */
internal fun Stream<*>.toFlow(): Flow<Any?> = flow {
    use { emitAll(Iterable(::iterator).asInterruptibleFlow()) }
}
