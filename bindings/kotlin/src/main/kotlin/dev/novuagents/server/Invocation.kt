package dev.novuagents

import dev.novuagents.ffi.NativeDecision
import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.NativeInvocation
import dev.novuagents.ffi.NativeRemoteRunner
import dev.novuagents.ffi.NativeReturned
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.asFlow
import kotlinx.coroutines.withContext
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import java.util.concurrent.atomic.AtomicBoolean

/** One call of a handler: what its context reads, and how it ends. [error] is for the error handler. */
internal class Invocation(
    private val native: NativeInvocation,
    private val thrown: ThrownErrors,
    val error: Throwable?,
    val locals: MutableMap<String, Any?>,
    private val logs: Logs,
) {
    val calls = TurnCalls(native.turn(), thrown)

    /** Calls the [handler] of this [name] inside [middleware], of which the first is outermost. */
    suspend fun call(name: String, handler: Handler, middleware: List<Middleware>): NativeReturned {
        val outermost = middleware.firstOrNull() ?: return convert(handler(this))
        val wasCalled = AtomicBoolean()
        val answer = outermost(contextOf(name, this)) {
            if (wasCalled.getAndSet(true)) {
                calls.refuse("A middleware called `next` twice. A handler runs once in a turn.")
            }
            sendAnswer(call(name, handler, middleware.drop(1)))
        }
        return convert(answer)
    }

    private suspend fun sendAnswer(answer: NativeReturned) = try {
        awaitNative { native.sendAnswer(answer) }
    } catch (failure: NativeException) {
        throw thrown.restore(failure)
    }

    fun <T> read(member: NativeInvocation.() -> T): T = callNative { native.member() }

    fun json(member: NativeInvocation.() -> String?): JsonElement? =
        read(member)?.let(Json::parseToJsonElement)

    fun decision(member: NativeInvocation.() -> NativeDecision): ToolDecision {
        val (approved, toolCall) = read(member)
        val clicked = read { readAction() }.sourceMessageId
        return ToolDecision(approved, toolCall, clicked?.let { MessageHandle(calls, it) })
    }

    fun llmMessages(): List<LlmMessage> = read { llmMessages() }.map { LlmMessage(it.role, it.content) }

    suspend fun modelMessages(format: MessageFormat, files: FileMode, maxBytes: Int?): List<JsonObject> {
        val options = messageOptions(files, maxBytes)
        val json = awaitNative { native.modelMessagesJson(format.value.wellFormed(), options) }
        return Json.parseToJsonElement(json).jsonArray.map { it.jsonObject }
    }

    suspend fun runInput(files: FileMode, maxBytes: Int?): JsonObject {
        val options = messageOptions(files, maxBytes)
        return Json.parseToJsonElement(awaitNative { native.runInputJson(options) }).jsonObject
    }

    suspend fun runRemote(endpoint: NativeRemoteRunner) = awaitNative { native.runRemote(endpoint) }

    suspend fun download(attachment: Attachment): ByteArray {
        Walk().visit(attachment)
        return awaitNative { native.download(attachment.url) }
    }

    suspend fun once(key: String, function: suspend () -> JsonElement): JsonElement {
        awaitNative { native.beginOnce(key.checked("key")) }?.let { return Json.parseToJsonElement(it) }
        val result = function()
        withContext(NonCancellable) { awaitNative { native.finishOnce(key, result.toCheckedText()) } }
        return result
    }

    /** Relays the events that `onRun` returned. Any other value is an answer, as from any handler. */
    suspend fun relayIfEvents(answer: Any?): Any? = when (answer) {
        is Flow<*> -> calls.relay(answer)
        is Sequence<*> -> relayIfEvents(answer.asIterable())
        is Iterable<*> -> calls.relay(answer.asInterruptibleFlow())
        else -> answer
    }

    /** A handler's last value, as the core takes it. */
    private suspend fun convert(answer: Any?): NativeReturned = when (answer) {
        null, Unit, is MessageHandle, is RequestId, is Relayed -> NativeReturned.Nothing
        SUPPRESS -> NativeReturned.Suppress
        is CharSequence -> content { text(it, answer.toString(), "$.markdown") }
        is Card -> content { data(it, answer, "$.card") }
        is JsonElement -> content { json(it, answer, "$") }
        is Content.Markdown -> convert(answer.value)
        is Content.Card -> convert(answer.value)
        is Flow<*> -> NativeReturned.Nothing.also { calls.stream(answer) }
        is Sequence<*> -> convert(answer.asFlow())
        else -> NativeReturned.Nothing.also { warnOf(answer) }
    }

    fun finish(returned: Result<NativeReturned>) {
        val error = returned.mapCatching { callNative { native.finish(it) } }.exceptionOrNull() ?: return
        native.finish(NativeReturned.Threw(thrown.keep(error)))
    }

    private fun messageOptions(files: FileMode, maxBytes: Int?) = arguments {
        text("files", files.value)
        number("maxBytes", maxBytes)
    }

    private fun content(add: Arguments.(name: String) -> Unit) =
        NativeReturned.Value(calls.checking { arguments { add("content") } }.values.single())

    /** A lambda's last value is often incidental, so it is no reason to fail a turn. */
    private fun warnOf(answer: Any) {
        val line = "a handler returned a ${answer.javaClass.name}, which was not posted; " +
            "end it with markdown, a card, a Flow of text or null"
        logs.log(LogLevel.WARN, line)
    }
}
