package dev.novuagents

import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import java.io.File
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertTrue

class ConformanceTest {
    @Test
    fun `every case is refused or sent`() = withEmulator { novu ->
        val cases = parse(File("../../tests/conformance/reply.json").readText()).jsonArray
        assertTrue(cases.isNotEmpty())
        for (case in cases) {
            val (name, body) = case["name"].text to expanded(case["body"])
            novu.control("reset", "{}")
            val violations = validateReply(body)
            if (case["clientRule"] is JsonNull) {
                assertEquals(emptyList(), violations, name)
                try {
                    novu.client.sendReply(AGENT, body)
                } catch (error: NovuException) {
                    assertEquals(case["serverStatus"].text.toInt(), error.status, name)
                }
                assertEquals(1, novu.requests().size, name)
            } else {
                val paths = violations.filter { it.rule == case["clientRule"].text }.map { it.path }
                assertTrue(case.jsonObject["path"]?.let { it.text in paths } ?: paths.isNotEmpty(), name)
                val error = failure { novu.client.sendReply(AGENT, body) }
                assertEquals(ErrorKind.VALIDATION to violations, error.kind to error.violations, name)
                assertEquals(0, novu.requests().size, name)
            }
        }
    }

    private fun expanded(json: JsonElement): JsonElement = when (json) {
        is JsonArray -> JsonArray(json.map(::expanded))

        is JsonObject -> json["\$repeat"]?.let { JsonPrimitive(it.text.repeat(json["times"]!!.text.toInt())) }
            ?: JsonObject(json.mapValues { expanded(it.value) })

        else -> json
    }
}
