package dev.novuagents

import dev.novuagents.ffi.installLogSink
import java.util.logging.Level
import java.util.logging.LogRecord

/** Where the log lines go of every chat, and of each client or bridge that has no `logger` of its own. */
object NovuLog {
    /**
     * Is given each line, on any thread, and must neither block nor call this library. While it is null,
     * lines go to the `java.util.logging` logger `dev.novuagents`. Either way, there are debug lines only
     * while that logger is at the level `FINE`.
     */
    @Volatile
    var handler: ((level: LogLevel, line: String) -> Unit)? = null

    private val installation = lazy { installLogSink(Logs.SHARED) }

    internal fun install(): Unit = installation.value
}

/**
 * What a `java.util.logging` handler is given. Its `thrown` is the exception, if something failed.
 *
 * @property fields Texts, numbers and flags, such as `agent_id`, `conversation_id` and `delivery_id`. None
 *   holds a secret, or what a user wrote.
 */
class NovuLogRecord internal constructor(level: Level, message: String, val fields: Map<String, Any?>) :
    LogRecord(level, message)

/**
 * How serious a log line is. Later versions may add levels.
 *
 * @property value The name that every language uses, such as `warn`.
 */
@JvmInline
value class LogLevel(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** Something failed. */
        val ERROR: LogLevel = LogLevel("error")

        /** Something may not reach the user as it was meant. */
        val WARN: LogLevel = LogLevel("warn")

        /** An ordinary event, such as a user's Stop. */
        val INFO: LogLevel = LogLevel("info")

        /** A step of a turn, or a request to Novu. */
        val DEBUG: LogLevel = LogLevel("debug")
    }
}
