package dev.novuagents.server

import dev.novuagents.ConnectorProvider
import dev.novuagents.checked
import dev.novuagents.ffi.NativeConnectorOptions

/**
 * Which connector to use, and the credentials to make it with. Give all but the first by name.
 *
 * @param provider Whose models it runs.
 * @param name Only the connector of this name. The default is any active one of the provider.
 * @param apiKey The provider's key. Whitespace around it is fine.
 * @param region For Claude on AWS, the region.
 * @param workspaceId The provider's workspace. Claude on AWS needs it.
 * @param environmentId An environment that exists at the provider.
 */
class ConnectorOptions(
    private val provider: ConnectorProvider,
    private val name: String? = null,
    private val apiKey: String? = null,
    private val region: String? = null,
    private val workspaceId: String? = null,
    private val environmentId: String? = null,
) {
    internal fun toNative() = NativeConnectorOptions(
        provider = ConnectorProvider(provider.value.checked("provider")),
        name = name?.checked("name"),
        apiKey = apiKey?.checked("apiKey"),
        region = region?.checked("region"),
        workspaceId = workspaceId?.checked("workspaceId"),
        environmentId = environmentId?.checked("environmentId"),
    )
}
