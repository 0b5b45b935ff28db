package dev.novuagents

import kotlin.time.Duration

/**
 * A call that failed. Look at [outcome] before trying it again.
 *
 * @property kind What sort of thing went wrong.
 * @property message The cause and the fix.
 * @property outcome Whether the call took effect in spite of failing.
 * @property status The HTTP status, if there was a response. For a delivery error it may be the platform's.
 * @property errorId The id to quote to Novu after a failure of its own.
 * @property retryAfter How long Novu asked us to wait.
 * @property violations Everything that is wrong with an invalid request.
 * @property failedEffects In a turn, each call that failed while nobody was waiting for it.
 */
class NovuException internal constructor(
    @get:JvmName("getKind") val kind: ErrorKind,
    override val message: String,
    @get:JvmName("getOutcome") val outcome: Outcome = Outcome.NOT_APPLIED,
    val status: Int? = null,
    val errorId: String? = null,
    val retryAfter: Duration? = null,
    val violations: List<Violation> = emptyList(),
    val failedEffects: List<FailedEffect> = emptyList(),
) : RuntimeException(message)

/**
 * A call in a turn, such as a queued trigger, that failed while nobody was waiting for it.
 *
 * @property verb The call's name, such as `trigger` or `metadata.set`.
 * @property subject The workflow, key or id that it was about, if any.
 * @property kind What sort of thing went wrong.
 * @property outcome Whether it took effect in spite of failing.
 * @property message The cause.
 */
@ConsistentCopyVisibility
data class FailedEffect internal constructor(
    val verb: String,
    val subject: String,
    @get:JvmName("getKind") val kind: ErrorKind,
    @get:JvmName("getOutcome") val outcome: Outcome,
    val message: String,
)
