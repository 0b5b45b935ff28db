package dev.novuagents

import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.flow.flow
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonObjectBuilder
import kotlinx.serialization.json.addJsonObject
import kotlinx.serialization.json.buildJsonObject
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.put
import kotlinx.serialization.json.putJsonArray
import kotlinx.serialization.json.putJsonObject
import java.util.concurrent.ConcurrentLinkedQueue
import java.util.concurrent.CopyOnWriteArrayList

fun event(type: String, members: JsonObjectBuilder.() -> Unit = {}) = buildJsonObject {
    put("type", type)
    members()
}

/** The elements of a member that may be absent. */
fun JsonElement.list(name: String): List<JsonElement> = (jsonObject[name] as? JsonArray).orEmpty()

/** Each step as many times as it says. */
fun List<JsonElement>.repeated() =
    flatMap { step -> List(step.jsonObject["times"]?.text?.toInt() ?: 1) { step.jsonObject } }

/** A model that gives these responses, with the loop that an agent without a framework has around it. */
class ScriptedModel(responses: List<JsonObject>) {
    val unused = ConcurrentLinkedQueue(responses)

    /** Each response, and the messages that it was given for. */
    val asked = CopyOnWriteArrayList<Pair<JsonObject, List<JsonObject>>>()
    val tools = CopyOnWriteArrayList<String>()
    val hangs = Channel<Unit>(Channel.UNLIMITED)
    val cancelled = Channel<Unit>(Channel.UNLIMITED)

    fun run(ctx: RunContext): Flow<Any> = flow {
        val input = ctx.runInput()
        val earlierCalls = input.list("messages").flatMap { it.list("toolCalls") }
        for (answer in input.list("resume")) {
            if (answer.jsonObject["payload"]?.get("approved")?.text != "true") continue
            val function = earlierCalls.last { it["id"] == answer["interruptId"] }["function"]
            runTool(answer["interruptId"], function["name"].text, parse(function["arguments"].text))
        }
        do {
            val calls = respond(ctx.modelMessages(MessageFormat.AG_UI))
            val (risky, safe) = calls.partition { it["name"].text == "refund" }
            safe.forEach { runTool(it["id"], it["name"].text, it["input"]) }
            if (risky.isNotEmpty()) emit(askingFor(risky))
        } while (risky.isEmpty() && safe.isNotEmpty())
    }

    private suspend fun FlowCollector<Any>.respond(messages: List<JsonObject>): List<JsonElement> {
        val response = unused.remove().also { asked += it to messages }
        response["reasoning"]?.let { emit(event("REASONING_MESSAGE_CHUNK") { put("delta", it) }) }
        response.list("text").forEach { emit(it.text) }
        for (call in response.list("calls")) {
            val chunk = event("TOOL_CALL_CHUNK") {
                put("toolCallId", call["id"])
                put("toolCallName", call["name"])
                put("delta", call["input"].toString())
            }
            emit(chunk)
        }
        when (response["then"]?.text) {
            "fail" -> error("the provider is down")
            "hang" -> hang()
        }
        return response.list("calls")
    }

    private suspend fun FlowCollector<Any>.runTool(id: JsonElement, name: String, input: JsonElement) {
        val order = input.jsonObject["order"]
        tools += listOfNotNull(name, order).joinToString(" ")
        val content = when (name) {
            "lookup" -> "order $order has shipped"
            "refund" -> "order $order is refunded"
            "broken" -> "the warehouse is offline"
            else -> hang()
        }
        val result = event("TOOL_CALL_RESULT") {
            put("messageId", "result-${id.text}")
            put("toolCallId", id)
            put("content", content)
            putJsonObject("metadata") { put("isError", name == "broken") }
        }
        emit(result)
    }

    private fun askingFor(calls: List<JsonElement>) = event("RUN_FINISHED") {
        putJsonObject("outcome") {
            put("type", "interrupt")
            putJsonArray("interrupts") {
                for (call in calls) {
                    addJsonObject {
                        put("id", call["id"])
                        put("reason", "tool_call")
                        put("toolCallId", call["id"])
                    }
                }
            }
        }
    }

    private suspend fun hang(): Nothing = try {
        hangs.send(Unit)
        awaitCancellation()
    } finally {
        cancelled.trySend(Unit)
    }
}
