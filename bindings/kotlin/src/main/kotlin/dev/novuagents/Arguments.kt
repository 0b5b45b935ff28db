package dev.novuagents

import dev.novuagents.ffi.Argument
import kotlinx.serialization.json.JsonElement
import kotlin.time.Duration
import kotlin.time.DurationUnit

/**
 * Checks a call's arguments, and collects them by the core's names for them. Null is left out.
 *
 * Each data type has a `data` extension. A `path` is where an error places the value.
 */
internal class Arguments(private val parent: String) {
    val values = HashMap<String, Argument>()

    fun pathOf(name: String): String = parent + name

    fun put(name: String, value: Argument?) {
        if (value != null) values[name] = value
    }

    fun text(name: String, value: String?, path: String = pathOf(name)) =
        put(name, value?.checked(path)?.let(Argument::TextValue))

    fun json(name: String, value: JsonElement?, path: String = pathOf(name)) =
        put(name, value?.toCheckedText(path)?.let(Argument::JsonValue))

    fun flag(name: String, value: Boolean) = put(name, Argument.FlagValue(value))

    fun number(name: String, value: Number?) = put(name, value?.toDouble()?.let(Argument::NumberValue))

    fun seconds(name: String, value: Duration?) = number(name, value?.toDouble(DurationUnit.SECONDS))

    fun region(name: String, value: Region?) = text(name, value?.value)

    fun texts(name: String, value: List<String>?) = list(name, value, Argument::TextsValue) { visit(it) }

    fun files(name: String, value: List<OutgoingFile>) = list(name, value, Argument::FilesValue) { visit(it) }

    fun choices(name: String, value: List<Choice>) = list(name, value, Argument::ChoicesValue) { visit(it) }

    private fun <T : Any> list(
        name: String,
        value: List<T>?,
        wrap: (List<T>) -> Argument,
        visitElement: Walk.(T) -> Unit,
    ) {
        Walk(pathOf(name)).apply { elements(value.orEmpty()) { visitElement(it) } }
        put(name, value?.let(wrap))
    }
}

/** [parent] goes before each name in an error's path. */
internal fun arguments(parent: String = "", add: Arguments.() -> Unit): Map<String, Argument> =
    Arguments(parent).apply(add).values

/** What is wrong with an option is a mistake of configuration, and not in a request. */
internal inline fun <T> checkingOptions(check: () -> T): T = try {
    check()
} catch (error: NovuException) {
    val violation = error.violations.singleOrNull() ?: throw error
    throw NovuException(ErrorKind.CONFIG, "`${violation.path}` ${violation.message}.")
}
