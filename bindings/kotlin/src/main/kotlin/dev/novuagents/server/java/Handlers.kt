// The functions that a Java program gives, and how they are run.

package dev.novuagents.java

import dev.novuagents.asInterruptibleFlow
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.future.await
import kotlinx.coroutines.runInterruptible
import java.util.concurrent.CompletionStage
import java.util.stream.Stream

/** Handles an event, and may block. Its thread is interrupted if the turn is cut off. */
fun interface Handler<C : HandlerContext> {
    /**
     * @return The answer. Markdown or a `Card` becomes the turn's last reply, and a `Stream` of text is streamed.
     *   A `CompletionStage` of either is waited for. Null, a [MessageHandle] or a [RequestId] posts nothing.
     */
    @Throws(Exception::class)
    fun handle(ctx: C): Any?
}

/** Is called when another handler threw, or something that it queued, such as a trigger, failed. */
fun interface ErrorHandler {
    /** @return What to show the user: content, null for Novu's error message, or [Agent.SUPPRESS]. */
    @Throws(Exception::class)
    fun handle(error: Throwable, ctx: HandlerContext): Any?
}

/** Runs around each handler but `onError`, on the handler's thread, so a transaction covers both. */
fun interface Middleware {
    /** @return An answer, as a handler's. Usually null. */
    @Throws(Exception::class)
    fun handle(ctx: HandlerContext, next: Next): Any?
}

/** What a [Middleware] wraps: any later ones, and the handler. */
fun interface Next {
    /** Runs the handler, lets its streams end, and sends its answer. Call it once, or not at all. */
    @Throws(Exception::class)
    fun run()
}

/** These block, so they get threads beyond the 64 that Kotlin shares. Tomcat has as many. */
internal val HANDLER_THREADS = Dispatchers.IO.limitedParallelism(200)

/** Runs Java's code on the current thread, and gives its answer as Kotlin's handlers do. */
internal suspend fun answerOf(handler: () -> Any?): Any? = convert(runInterruptible(block = handler))

private suspend fun convert(answer: Any?): Any? = when (answer) {
    is CompletionStage<*> -> convert(answer.await())
    is Stream<*> -> answer.toFlow()
    is MessageHandle, is RequestId -> null
    else -> answer
}

/** What `onRun` returned, with each map as an AG-UI event. */
internal fun eventsOf(answer: Any?): Any? = when (answer) {
    is Flow<*> -> answer.asEvents()
    is Iterable<*> -> answer.asInterruptibleFlow().asEvents()
    else -> answer
}

internal fun Flow<*>.asEvents(): Flow<Any?> = map { if (it is Map<*, *>) toJson(it, "event") else it }

internal fun Middleware.toKotlin(): dev.novuagents.Middleware = { ctx, next ->
    answerOf { handle(contextOf(ctx)) { blocking(next) } }
}
