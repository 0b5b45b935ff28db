package dev.novuagents

/**
 * What becomes of a message that arrives during a turn. None is ever dropped.
 *
 * @property value The name that every language uses, such as `merge`.
 */
@JvmInline
value class Overlap(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** It gets its own turn afterwards. */
        val QUEUE: Overlap = Overlap("queue")

        /** All that waited become one turn. */
        val MERGE: Overlap = Overlap("merge")

        /** It silently cancels a turn that is answering a message, and the next turn has both. */
        val INTERRUPT: Overlap = Overlap("interrupt")
    }
}
