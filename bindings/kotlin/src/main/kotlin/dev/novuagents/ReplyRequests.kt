// What the generator adds to the other data types, for those that Rust defines by hand.

package dev.novuagents

/** A request that posts a message, does something else such as starting a workflow, or both. */
fun ReplyRequest(conversationId: String, integrationIdentifier: String, reply: Reply): ReplyRequest =
    ReplyRequest(conversationId, integrationIdentifier, ReplyAction.Reply(reply))

/** A request that gives an earlier message new content. */
fun ReplyRequest(conversationId: String, integrationIdentifier: String, edit: Edit): ReplyRequest =
    ReplyRequest(conversationId, integrationIdentifier, ReplyAction.Edit(edit))

/** A message in markdown. */
fun Reply(markdown: String, files: List<OutgoingFile> = emptyList()): Reply =
    Reply(Content.Markdown(markdown), files)

/** A message that is a card. */
fun Reply(card: Card, files: List<OutgoingFile> = emptyList()): Reply = Reply(Content.Card(card), files)

/** Keeps the functions of an outer block, such as a card's, out of an inner one. */
@DslMarker
annotation class NovuDsl

internal fun Walk.visit(value: ReplyRequest) {
    member("conversationId", value.conversationId) { visit(it) }
    member("integrationIdentifier", value.integrationIdentifier) { visit(it) }
    when (val action = value.action) {
        is ReplyAction.Reply -> visit(action.value)
        is ReplyAction.Edit -> visit(action.value)
        ReplyAction.Error -> Unit
    }
}

private fun Walk.visit(value: Reply) {
    member("reply", value) { visitMessage(it.content, it.files) }
    member("typing", value.typing) { visit(it) }
    member("signals", value.signals) { list -> elements(list) { visit(it) } }
    member("toolResults", value.toolResults) { list -> elements(list) { visit(it) } }
    member("toolApprovalRequest", value.toolApprovalRequest) { visit(it) }
    member("addReactions", value.addReactions) { list -> elements(list) { visit(it) } }
    member("deleteMessages", value.deleteMessages) { list -> elements(list) { visit(it) } }
    member("resolve", value.resolve) { visit(it) }
}

private fun Walk.visit(value: Edit) {
    member("edit", value) { edit ->
        member("messageId", edit.messageId) { visit(it) }
        member("content", edit.content) { visitMessage(it, edit.files) }
    }
    member("typing", value.typing) { visit(it) }
}

private fun Walk.visitMessage(content: Content?, files: List<OutgoingFile>) {
    content?.let { visit(it) }
    member("files", files) { list -> elements(list) { visit(it) } }
}

internal fun Walk.visit(value: Content) = when (value) {
    is Content.Markdown -> member("markdown", value.value) { visit(it) }
    is Content.Card -> member("card", value.value) { visit(it) }
    is Content.ToolApprovalCard -> member("toolApprovalCard", value.value) { visit(it) }
}

internal fun Walk.visit(value: Typing) {
    if (value is Typing.Status) member("status", value.value) { visit(it) }
}
