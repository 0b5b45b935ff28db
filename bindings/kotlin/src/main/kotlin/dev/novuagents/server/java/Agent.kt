package dev.novuagents.java

/** The handlers of one of Novu's agents. */
class Agent internal constructor(internal val core: dev.novuagents.Agent) {
    /** The agent's identifier in Novu. */
    val id: String get() = core.id

    override fun toString(): String = core.toString()

    /** Makes agents. */
    companion object {
        /** Returned by an [ErrorHandler], it keeps Novu from telling the user that the turn failed. */
        @JvmField
        val SUPPRESS: Any = dev.novuagents.SUPPRESS

        /** Starts to define the agent whose identifier in Novu is [id]. */
        @JvmStatic
        fun builder(id: String): AgentBuilder = AgentBuilder(id)
    }
}
