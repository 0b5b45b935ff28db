package dev.novuagents

/**
 * Whether a call that failed took effect.
 *
 * @property value The name that every language uses, such as `not_applied`.
 */
@JvmInline
value class Outcome(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** Nothing lasting happened, so it is safe to send again. */
        val NOT_APPLIED: Outcome = Outcome("not_applied")

        /** Some of it happened before the step that failed. */
        val PARTIAL: Outcome = Outcome("partial")

        /** Any or all of it may have happened. */
        val UNKNOWN: Outcome = Outcome("unknown")
    }
}
