package dev.novuagents

import dev.novuagents.ffi.LogSink
import dev.novuagents.ffi.NativeRecord
import dev.novuagents.ffi.logDebugRecords
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.jsonObject
import java.util.logging.Level
import java.util.logging.Logger

/** Gives the records of one client or bridge to its [own] logger, or else to [NovuLog]. */
internal class Logs(private val own: Logger?) : LogSink {
    private val logger = own ?: DEFAULT_LOGGER

    /** Call this before each piece of work, since a logger's level may change at any time. */
    fun followLevel() {
        if (logger.isLoggable(Level.FINE)) debugRecords.value
    }

    override fun write(record: NativeRecord) = write(record, record.error?.toException())

    fun write(record: NativeRecord, error: Throwable?) =
        log(LogLevel(record.level), record.line, error, record.fieldsJson)

    /** A logger that throws must not fail the work that it reports on. */
    fun log(level: LogLevel, line: String, error: Throwable? = null, fieldsJson: String = "{}") {
        if (level == LogLevel.DEBUG && !logger.isLoggable(Level.FINE)) return
        val handler = NovuLog.handler.takeIf { own == null }
        val failure = runCatching {
            if (handler != null) handler(level, line) else publish(level, line, error, fieldsJson)
        }.exceptionOrNull() ?: return
        val notice = "the log handler failed on `$line`: ${traceOf(failure)}"
        runCatching { DEFAULT_LOGGER.logp(Level.SEVERE, null, null, notice) }
    }

    private fun publish(level: LogLevel, line: String, error: Throwable?, fieldsJson: String) {
        val severity = when (level) {
            LogLevel.ERROR -> Level.SEVERE
            LogLevel.WARN -> Level.WARNING
            LogLevel.DEBUG -> Level.FINE
            else -> Level.INFO
        }
        // The line ends with the exception's stack, which a formatter would show again.
        val message = if (error == null) line else line.substringBefore("\n\tat ").removeSuffix("\\r")
        val record =
            NovuLogRecord(severity, message, Json.parseToJsonElement(fieldsJson).jsonObject.toPlain())
        record.loggerName = logger.name
        record.sourceClassName = null
        record.thrown = error
        logger.log(record)
    }

    companion object {
        private val DEFAULT_LOGGER = Logger.getLogger("dev.novuagents")
        private val debugRecords = lazy { logDebugRecords() }
        val SHARED = Logs(null)
    }
}
