package dev.novuagents

import dev.novuagents.ffi.InvalidJsonValue
import dev.novuagents.ffi.PathSegment
import dev.novuagents.ffi.invalidJsonError
import dev.novuagents.ffi.walkLimits
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import java.math.BigDecimal
import java.math.MathContext

/**
 * Visits a value before it crosses into Rust, and stops at what could not cross unchanged.
 *
 * Each data type has a `visit` extension, which names its parts as they are on the wire.
 */
internal class Walk(private val root: String = "$") {
    private val segments = ArrayList<PathSegment>()
    private val ancestors = ArrayList<Any>()
    private var size = 0L

    fun <T : Any> member(name: String, value: T?, visitValue: (T) -> Unit) {
        if (value == null) return
        visit(name)
        descend(PathSegment.Member(name), value, visitValue)
    }

    fun <T : Any> elements(values: List<T>, visitValue: (T) -> Unit) {
        values.forEachIndexed { at, value -> descend(PathSegment.Element(at.toUInt()), value, visitValue) }
    }

    fun visit(value: String) {
        count(value.length.toLong())
        if (value.hasLoneSurrogate()) refuse(InvalidJsonValue.LONE_SURROGATE)
    }

    fun visit(value: Double) {
        if (!value.isFinite()) refuse(InvalidJsonValue.NOT_FINITE)
    }

    fun visit(value: Long) = Unit

    fun visit(value: Boolean) = Unit

    fun visit(value: JsonElement) {
        when (value) {
            is JsonObject -> value.forEach { (name, member) -> member(name, member) { visit(it) } }
            is JsonArray -> elements(value) { visit(it) }
            is JsonPrimitive -> if (value.isString) visit(value.content) else visitLiteral(value.content)
        }
    }

    /** An unquoted primitive may hold any text at all. */
    private fun visitLiteral(text: String) {
        count(text.length.toLong())
        when {
            text in KEYWORDS -> Unit
            text in NOT_FINITE -> refuse(InvalidJsonValue.NOT_FINITE)
            !NUMBER.matches(text) -> refuse(InvalidJsonValue.NOT_JSON)
            !fitsIn64Bits(text) -> refuse(InvalidJsonValue.INEXACT_NUMBER)
        }
    }

    private fun <T : Any> descend(segment: PathSegment, value: T, visitValue: (T) -> Unit) {
        if (segments.size >= LIMITS.depth.toInt()) refuseDepth()
        // Writing a value costs far more than a byte, and shared lists can hold any number of them.
        count(LIMITS.valueSize.toLong())
        segments.add(segment)
        ancestors.add(value)
        visitValue(value)
        segments.removeAt(segments.lastIndex)
        ancestors.removeAt(ancestors.lastIndex)
    }

    private fun count(bytes: Long) {
        size += bytes
        if (size > LIMITS.size.toLong()) refuse(InvalidJsonValue.TOO_LARGE)
    }

    /** A cycle shows as endless depth, so only then is it worth looking for. */
    private fun refuseDepth(): Nothing {
        val repeated = ancestors.indices.find { at -> ancestors.subList(0, at).any { it === ancestors[at] } }
        if (repeated == null) refuse(InvalidJsonValue.TOO_DEEP)
        refuse(InvalidJsonValue.CYCLE, segments.take(repeated + 1))
    }

    private fun refuse(problem: InvalidJsonValue, path: List<PathSegment> = segments): Nothing =
        throw invalidJsonError(problem, root, path).toException()
}

private val LIMITS = walkLimits()
private val KEYWORDS = setOf("null", "true", "false")
private val NOT_FINITE = setOf("NaN", "Infinity", "-Infinity")
private val NUMBER = Regex("""-?(0|[1-9]\d*+)(\.\d++)?([eE][+-]?\d++)?""")

/** Longer than any `Double` written out in full. */
private const val LONGEST_NUMBER = 1100

/** Whether Rust, which reads a number as a 64-bit integer or float, keeps every digit of it. */
private fun fitsIn64Bits(number: String): Boolean {
    if (number.length > LONGEST_NUMBER) return false
    if (number.toLongOrNull() != null || number.toULongOrNull() != null) return true
    val double = number.toDouble()
    if (double.toString() == number) return true
    val given = number.toBigDecimalOrNull()?.stripTrailingZeros() ?: return false
    return double.isFinite() && BigDecimal(double, MathContext(given.precision())).compareTo(given) == 0
}

internal fun String.hasLoneSurrogate(): Boolean {
    var expectsLow = false
    for (unit in this) {
        if (unit.isLowSurrogate() != expectsLow) return true
        expectsLow = unit.isHighSurrogate()
    }
    return expectsLow
}

/** For text that is only logged or verified, where half of a surrogate pair may become a `?`. */
internal fun String.wellFormed(): String =
    if (hasLoneSurrogate()) encodeToByteArray().decodeToString() else this
