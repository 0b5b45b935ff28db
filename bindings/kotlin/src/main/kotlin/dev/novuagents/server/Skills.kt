package dev.novuagents.server

import dev.novuagents.Client
import dev.novuagents.SkillSource
import dev.novuagents.UploadedSkill
import dev.novuagents.Walk
import dev.novuagents.callNative
import dev.novuagents.checked
import dev.novuagents.ffi.nativeSkillFromPath
import dev.novuagents.visit

/** The custom skills of this client's connectors. */
val Client.skills: Skills get() = Skills(this)

/** The custom skills of a connector's account. This needs the client's `bearerToken`. */
class Skills internal constructor(private val client: Client) {
    /**
     * Uploads skills to a connector, and attaches them to no agent. A title that exists keeps its id and
     * gets a new version.
     */
    suspend fun upload(integrationId: String, source: SkillSource): List<UploadedSkill> {
        Walk("$.source").visit(source)
        return client.call { uploadSkills(integrationId.checked("integrationId"), source) }
    }
}

/**
 * Reads a `SKILL.md` now, blocking the thread. A byte-order mark, UTF-16 and line ends make no difference.
 *
 * @throws dev.novuagents.NovuException when it cannot be read, is not text or is too long.
 */
fun SkillSource.Companion.fromPath(path: String): SkillSource =
    callNative { nativeSkillFromPath(path.checked("path")) }
