// What a model is given.

package dev.novuagents

import dev.novuagents.ffi.cardSchemaJson
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonObject

/**
 * Whose messages [HandlerContext.modelMessages] gives.
 *
 * @property value The name that every language uses, such as `openai`.
 */
@JvmInline
value class MessageFormat(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** AG-UI 1.0's, the only ones with reasoning and providers' opaque parts. */
        val AG_UI: MessageFormat = MessageFormat("ag-ui")

        /** Those of OpenAI's Chat Completions, which many other servers take too. */
        val OPENAI: MessageFormat = MessageFormat("openai")

        /** Those of Anthropic's Messages. */
        val ANTHROPIC: MessageFormat = MessageFormat("anthropic")
    }
}

/**
 * How a model gets the user's pictures and PDFs. It is always told that they were sent.
 *
 * @property value The name that every language uses, such as `url`.
 */
@JvmInline
value class FileMode(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** They are downloaded, and their bytes are in the messages. */
        val INLINE: FileMode = FileMode("inline")

        /** The provider fetches them, by links that last 15 minutes. */
        val URL: FileMode = FileMode("url")

        /** They are left out. */
        val NONE: FileMode = FileMode("none")
    }
}

/** The JSON Schema of a valid card, for a model's structured output or a tool's input. */
fun cardSchema(): JsonObject = Json.parseToJsonElement(callNative { cardSchemaJson() }).jsonObject
