package dev.novuagents

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.launch
import kotlinx.coroutines.runInterruptible
import kotlinx.serialization.json.JsonElement

/**
 * What a relayed run showed.
 *
 * @property text All of its text.
 * @property message The last message of that text, or null if it was blank.
 */
@ConsistentCopyVisibility
data class Relayed internal constructor(val text: String, val message: MessageHandle?)

/**
 * Shows a model's run as it happens: its text as a stream, its tool calls as steps, and a card for each
 * approval that it asks for. If [events] throws, the text so far stays and the exception is rethrown.
 *
 * @param events Each is a piece of text, or an AG-UI event as a `JsonObject`. Null adds nothing. The flow is
 * cancelled once its text can no longer reach the user.
 */
suspend fun Turn.relay(events: Flow<Any?>): Relayed = calls.relay(events)

/** Relays a sequence. To cancel it while it blocks, its thread is interrupted. */
suspend fun Turn.relay(events: Sequence<Any?>): Relayed = relay(events.asIterable())

/** Relays a collection or any other iterable. To cancel it while it blocks, its thread is interrupted. */
suspend fun Turn.relay(events: Iterable<Any?>): Relayed = relay(events.asInterruptibleFlow())

internal fun Iterable<Any?>.asInterruptibleFlow(): Flow<Any?> = flow {
    val events = runInterruptible { iterator() }
    while (runInterruptible { events.hasNext() }) emit(runInterruptible { events.next() })
}

internal suspend fun TurnCalls.relay(events: Flow<*>): Relayed {
    currentCoroutineContext().ensureActive()
    return callNative { native.openRun() }.use { run ->
        val shown = coroutineScope {
            val producer = launch {
                produce(run, events) { event ->
                    when (event) {
                        null -> Unit
                        is CharSequence -> run.pushText(event.toString())
                        is JsonElement -> run.pushEvent(checking { event.toCheckedText("event") })
                        else -> refuseEvent(event)
                    }
                }
            }
            // A producer in a slow tool pushes nothing, so only this can stop it. It may block its thread.
            async(Dispatchers.Default) {
                runCatching { run.join(cancellation = null) }.also { producer.cancel() }
            }.await()
        }
        val id = awaitSeeing { shown.getOrThrow() }
        Relayed(run.text(), id?.let { MessageHandle(this, it) })
    }
}

private fun TurnCalls.refuseEvent(event: Any): Nothing =
    refuse("A run's event is a ${event.javaClass.name}; map each to its text, or to AG-UI's `JsonObject`.")
