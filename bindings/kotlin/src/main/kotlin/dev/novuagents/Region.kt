package dev.novuagents

/**
 * Where Novu's cloud keeps an organisation.
 *
 * @property value The name that every language uses, such as `eu`.
 */
@JvmInline
value class Region(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** `https://api.novu.co` */
        val US: Region = Region("us")

        /** `https://eu.api.novu.co` */
        val EU: Region = Region("eu")
    }
}
