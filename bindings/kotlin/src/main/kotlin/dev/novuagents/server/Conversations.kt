package dev.novuagents.server

import dev.novuagents.Activity
import dev.novuagents.Client
import dev.novuagents.ConversationFilter
import dev.novuagents.ConversationRecord
import dev.novuagents.ConversationUpdate
import dev.novuagents.Walk
import dev.novuagents.checked
import dev.novuagents.ffi.ActivityRows
import dev.novuagents.ffi.ConversationRows
import dev.novuagents.visit
import kotlinx.coroutines.flow.Flow

/** The conversations of this client's environment. */
val Client.conversations: Conversations get() = Conversations(this)

/**
 * The conversations of an environment. Novu's community edition does not have these routes.
 *
 * A list is a cold flow, which fetches `pageSize` rows at a time: from 1 to 100, and 100 by default.
 */
class Conversations internal constructor(private val client: Client) {
    /** The conversations that fit [filter], newest first. */
    fun list(
        filter: ConversationFilter = ConversationFilter(),
        pageSize: Int? = null,
    ): Flow<ConversationRecord> =
        client.rows(ConversationRows::next) { listConversations(filter.also { Walk().visit(it) }, pageSize) }

    /** One conversation, by its `conv_…` identifier. */
    suspend fun get(identifier: String): ConversationRecord =
        client.call { getConversation(identifier.checked("identifier")) }

    /** A conversation's timeline, oldest first, by its `conv_…` identifier. */
    fun activities(identifier: String, pageSize: Int? = null): Flow<Activity> =
        client.rows(ActivityRows::next) { listActivities(identifier.checked("identifier"), pageSize) }

    /** Changes a conversation's status, title or metadata. Needs a bearer token. */
    suspend fun update(identifier: String, update: ConversationUpdate): ConversationRecord =
        client.call { updateConversation(identifier.checked("identifier"), update.also { Walk().visit(it) }) }

    /** Deletes a conversation and its timeline. Needs a bearer token. */
    suspend fun delete(identifier: String): Unit =
        client.call { deleteConversation(identifier.checked("identifier")) }
}
