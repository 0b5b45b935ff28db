// How a turn's verbs cross into Rust.

package dev.novuagents

import dev.novuagents.ffi.NativeTurn
import dev.novuagents.ffi.Shown
import dev.novuagents.ffi.Verb
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.flow.Flow
import kotlinx.serialization.json.JsonElement

internal suspend fun NativeTurn.performForId(verb: Verb): String {
    Walk().visit(verb)
    return awaitNative { send(verb, cancellation = null) }
}

internal suspend fun NativeTurn.perform(verb: Verb) {
    performForId(verb)
}

internal fun NativeTurn.enqueueForId(verb: Verb): String {
    Walk().visit(verb)
    return callNative { queue(verb) }
}

internal fun NativeTurn.enqueue(verb: Verb) {
    enqueueForId(verb)
}

/** Gives the last message's id. */
internal suspend fun NativeTurn.stream(chunks: Flow<String>): String? {
    currentCoroutineContext().ensureActive()
    return callNative { startStream() }.use { writer ->
        onFailure({ writer.interrupt(cancellation = null) }) {
            // A producer that counts UTF-16 units may end a chunk in the middle of a character.
            var half = ""
            chunks.collect { chunk ->
                currentCoroutineContext().ensureActive()
                val text = half + chunk
                half = text.takeLast(1).filter(Char::isHighSurrogate)
                val whole = text.dropLast(half.length)
                Walk("chunks").visit(whole)
                callNative { writer.push(whole) }
            }
            Walk("chunks").visit(half)
        }
        awaitNative { writer.finish(cancellation = null) }
    }
}

internal fun JsonElement.toShown(): Shown = Shown.Wire(toCheckedText())

internal fun Walk.visit(value: Shown) = when (value) {
    is Shown.Text -> member("markdown", value.text) { visit(it) }
    is Shown.WholeCard -> member("card", value.card) { visit(it) }
    is Shown.Approval -> member("card", value.wording) { visit(it) }
    is Shown.Question -> member("card", value.prompt) { visit(it) }
    is Shown.Wire -> Unit
}

/** JSON text was walked before it was written. */
private fun Walk.visit(verb: Verb): Unit = when (verb) {
    is Verb.Post -> visitMessage(verb.content, verb.files, "quote" to verb.quote, "key" to verb.key)
    is Verb.Change -> visitMessage(verb.content, verb.files, "messageId" to verb.messageId)
    is Verb.DeleteNow -> texts("messageId" to verb.messageId)
    is Verb.StartTyping -> texts("status" to verb.status)
    is Verb.RequestApproval -> visitApproval(verb)
    is Verb.StartTool -> visit(verb.call)
    is Verb.EndTool -> visit(verb.result)
    is Verb.Emit -> texts("name" to verb.name)
    is Verb.SetValue -> texts("key" to verb.key)
    is Verb.DeleteValue -> texts("key" to verb.key)
    is Verb.StartWorkflow -> visitTrigger(verb)
    is Verb.MarkResolved -> texts("summary" to verb.summary)
    is Verb.React -> texts("messageId" to verb.messageId, "emoji" to verb.emoji)
    is Verb.DeleteLater -> texts("messageId" to verb.messageId)
    is Verb.Ask -> visitQuestion(verb)
    Verb.StopTyping, Verb.Flush, Verb.ClearValues -> Unit
}

private fun Walk.texts(vararg members: Pair<String, String?>) {
    for ((name, text) in members) member(name, text) { visit(it) }
}

private fun Walk.visitMessage(
    content: Shown,
    files: List<OutgoingFile>,
    vararg others: Pair<String, String?>,
) {
    visit(content)
    member("files", files) { list -> elements(list) { visit(it) } }
    texts(*others)
}

private fun Walk.visitApproval(verb: Verb.RequestApproval) {
    visit(verb.call)
    verb.card?.let { visit(it) }
}

private fun Walk.visitTrigger(verb: Verb.StartWorkflow) {
    texts("workflowId" to verb.workflowId)
    member("to", verb.to) { visit(it) }
}

private fun Walk.visitQuestion(verb: Verb.Ask) {
    val prompt = verb.prompt
    if (prompt is Shown.Text) texts("prompt" to prompt.text) else visit(prompt)
    member("options", verb.options) { list -> elements(list) { visit(it) } }
    member("to", verb.to) { list -> elements(list) { visit(it) } }
    texts("sender" to verb.sender, "requestId" to verb.requestId)
}
