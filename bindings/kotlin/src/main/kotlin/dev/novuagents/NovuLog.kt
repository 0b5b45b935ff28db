package dev.novuagents

import dev.novuagents.ffi.LogSink
import dev.novuagents.ffi.installLogSink
import java.util.logging.Level
import java.util.logging.Logger

/** Where the library's log lines go. There is one destination for the whole process. */
object NovuLog {
    /**
     * Is given each line, on any thread, and must neither block nor call this library. While it is null,
     * lines go to the `java.util.logging` logger `dev.novuagents`.
     */
    @Volatile
    var handler: ((level: LogLevel, line: String) -> Unit)? = null

    private val logger = Logger.getLogger("dev.novuagents")

    private object Sink : LogSink {
        override fun write(level: String, line: String) = log(LogLevel(level), line)
    }

    private val installation = lazy { installLogSink(Sink) }

    internal fun install(): Unit = installation.value

    /** A logger that throws must not fail the work that it reports on. */
    internal fun log(level: LogLevel, line: String) {
        val failure = runCatching { (handler ?: ::logByDefault)(level, line) }.exceptionOrNull() ?: return
        runCatching { logByDefault(LogLevel.ERROR, "the log handler failed on `$line`: ${traceOf(failure)}") }
    }

    private fun logByDefault(level: LogLevel, line: String) {
        val severity = when (level) {
            LogLevel.ERROR -> Level.SEVERE
            LogLevel.WARN -> Level.WARNING
            else -> Level.INFO
        }
        logger.logp(severity, null, null, line)
    }
}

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
    }
}
