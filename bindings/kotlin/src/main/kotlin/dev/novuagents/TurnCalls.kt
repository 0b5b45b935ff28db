package dev.novuagents

import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.NativeStream
import dev.novuagents.ffi.NativeTurn
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.isActive
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonObject

/** How a turn's verbs cross into Rust. Each gives the id of the message or request that it made, if any. */
internal class TurnCalls(val native: NativeTurn, private val thrown: ThrownErrors) {
    suspend fun send(verb: String, add: Arguments.() -> Unit): String? {
        val arguments = checking { arguments("$.", add) }
        return awaitSeeing { native.send(verb, arguments, cancellation = null) }
    }

    fun queue(verb: String, add: Arguments.() -> Unit): String? =
        callNative { native.queue(verb, checking { arguments("$.", add) }) }

    suspend fun stream(chunks: Flow<*>): String? {
        currentCoroutineContext().ensureActive()
        return callNative { native.openStream() }.use { stream ->
            produce(stream, chunks) { stream.add(it) }
            awaitSeeing { stream.join(cancellation = null) }
        }
    }

    /** Gives each item to [add], and ends the stream as its producer ends, unless that is cancelled. */
    suspend fun produce(stream: NativeStream, items: Flow<*>, add: (Any?) -> Unit) {
        val caller = currentCoroutineContext()
        try {
            items.collect { item ->
                caller.ensureActive()
                callNative { add(item) }
            }
            stream.finish()
        } catch (error: Throwable) {
            if (!caller.isActive) throw error
            stream.fail(thrown.keep(error))
        }
    }

    fun conversationRef(): ConversationRef = native.conversationRef()

    fun metadata(): JsonObject = Json.parseToJsonElement(native.metadataJson()).jsonObject

    fun metadata(key: String): JsonElement? =
        native.metadataValueJson(checking { key.checked("$.key") })?.let(Json::parseToJsonElement)

    /** Whether a refusal leaves the turn safe to run again depends on what the turn has sent. */
    fun <T> checking(check: () -> T): T = try {
        check()
    } catch (error: NovuException) {
        val outcome = Outcome(native.refusalOutcome())
        throw NovuException(error.kind, error.message, outcome, violations = error.violations)
    }

    /** A failure that a cancelled caller never gets stays unseen, so the turn's end reports it. */
    suspend fun awaitSeeing(wait: suspend () -> String?): String? = try {
        awaitNative(wait)
    } catch (unseen: NativeException.Unseen) {
        currentCoroutineContext().ensureActive()
        try {
            unseen.failure.use { it.see() }
        } catch (failure: NativeException) {
            throw thrown.restore(failure)
        }
        throw bug("a failure was seen twice")
    }

    fun refuse(message: String): Nothing =
        throw NovuException(ErrorKind.VALIDATION, message, Outcome(native.refusalOutcome()))

    /** A handler's returned flow may hold anything. */
    private fun NativeStream.add(chunk: Any?) = when (chunk) {
        null -> Unit
        is CharSequence -> pushText(chunk.toString())
        else -> refuse("A stream's chunk is a ${chunk.javaClass.name}; map each chunk to its text.")
    }
}

internal fun NativeStream.pushText(text: String) =
    if (text.hasLoneSurrogate()) pushUtf16(text.map { it.code.toUShort() }) else push(text)
