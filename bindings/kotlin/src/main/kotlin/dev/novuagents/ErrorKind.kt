package dev.novuagents

/**
 * What sort of thing went wrong. Later versions may add kinds.
 *
 * @property value The name that every language uses, such as `not_found`.
 */
@JvmInline
value class ErrorKind(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** An option of the client or of the call is missing or wrong. */
        val CONFIG: ErrorKind = ErrorKind("config")

        /** The request is invalid. */
        val VALIDATION: ErrorKind = ErrorKind("validation")

        /** Novu refused the secret key. */
        val AUTHENTICATION: ErrorKind = ErrorKind("authentication")

        /** The agent may not do this. */
        val PERMISSION: ErrorKind = ErrorKind("permission")

        /** Novu has no such agent, conversation or integration. */
        val NOT_FOUND: ErrorKind = ErrorKind("not_found")

        /** The request clashes with another. */
        val CONFLICT: ErrorKind = ErrorKind("conflict")

        /** The organisation has reached a limit of its plan. */
        val PLAN_LIMIT: ErrorKind = ErrorKind("plan_limit")

        /** Novu's rate limit. */
        val RATE_LIMIT: ErrorKind = ErrorKind("rate_limit")

        /** The message or its files did not reach the chat platform. */
        val DELIVERY: ErrorKind = ErrorKind("delivery")

        /** Any other failure that Novu or a proxy reported. */
        val API: ErrorKind = ErrorKind("api")

        /** No connection, or one that broke. */
        val CONNECTION: ErrorKind = ErrorKind("connection")

        /** No answer in time. */
        val TIMEOUT: ErrorKind = ErrorKind("timeout")

        /** The turn is over, so it can say no more. */
        val TURN_ENDED: ErrorKind = ErrorKind("turn_ended")
    }
}
