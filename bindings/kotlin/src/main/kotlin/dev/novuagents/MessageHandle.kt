package dev.novuagents

import dev.novuagents.ffi.NativeTurn
import dev.novuagents.ffi.Shown
import dev.novuagents.ffi.Verb
import kotlinx.serialization.json.JsonElement

/**
 * A message that its turn can change.
 *
 * @property id The id for reactions, and for [Turn.messageHandle] in a later turn.
 */
class MessageHandle internal constructor(private val turn: NativeTurn, val id: String) {
    /** Replaces its content. WhatsApp and email refuse this. */
    suspend fun edit(markdown: String, files: List<OutgoingFile> = emptyList()): Unit =
        turn.perform(Verb.Change(id, Shown.Text(markdown), files))

    /** Replaces its content with a card. */
    suspend fun edit(card: Card, files: List<OutgoingFile> = emptyList()): Unit =
        turn.perform(Verb.Change(id, Shown.WholeCard(card), files))

    /** Replaces its content with a card that is given as Novu's own JSON. */
    suspend fun edit(json: JsonElement, files: List<OutgoingFile> = emptyList()): Unit =
        turn.perform(Verb.Change(id, json.toShown(), files))

    /** Deletes it. */
    suspend fun delete(): Unit = turn.perform(Verb.DeleteNow(id))

    override fun toString(): String = "MessageHandle(id=$id)"
}
