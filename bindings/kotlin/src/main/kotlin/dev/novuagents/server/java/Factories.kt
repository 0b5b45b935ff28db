// What Kotlin has as extensions.

package dev.novuagents.java

import dev.novuagents.ConversationRef
import dev.novuagents.OutgoingFile
import dev.novuagents.Platform
import dev.novuagents.fromBytes
import dev.novuagents.fromJson
import dev.novuagents.fromPath
import dev.novuagents.fromUrl
import dev.novuagents.toJson
import java.nio.file.Path

/** Makes, stores and reads the references that name conversations. */
object ConversationRefs {
    /** @param platform Such as `slack`. */
    @JvmStatic
    @JvmOverloads
    fun of(
        agentId: String,
        conversationId: String,
        platform: String? = null,
        integrationIdentifier: String? = null,
        threadId: String? = null,
    ): ConversationRef =
        ConversationRef(agentId, conversationId, platform?.let(::Platform), integrationIdentifier, threadId)

    /** The reference as JSON text, to store or to put on a queue. Every language's package reads it. */
    @JvmStatic
    fun toJson(conversation: ConversationRef): String = conversation.toJson()

    /** Reads what [toJson] wrote. */
    @JvmStatic
    fun fromJson(json: String): ConversationRef = ConversationRef.fromJson(json)
}

/** Makes attachments. */
object OutgoingFiles {
    /** A file of up to 5 MiB that travels inside the request. Its media type follows from [filename]. */
    @JvmStatic
    fun fromBytes(filename: String, bytes: ByteArray): OutgoingFile = OutgoingFile.fromBytes(filename, bytes)

    /** Reads a file of up to 5 MiB now, and names the attachment after it. */
    @JvmStatic
    fun fromPath(path: Path): OutgoingFile = OutgoingFile.fromPath(path.toString())

    /** A file that Novu downloads from a public URL. */
    @JvmStatic
    fun fromUrl(filename: String, url: String): OutgoingFile = OutgoingFile.fromUrl(filename, url)
}
