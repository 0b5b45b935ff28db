package dev.novuagents

import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.JsonUnquotedLiteral
import kotlin.test.Test
import kotlin.test.assertEquals

@OptIn(ExperimentalSerializationApi::class)
class HostileValueTest {
    private fun array(vararg elements: JsonElement) = JsonArray(elements.toList())

    private fun obj(vararg members: Pair<String, JsonElement>) = JsonObject(members.toMap())

    private fun nested(depth: Int) = (1..depth).fold<_, JsonElement>(JsonNull) { inner, _ -> array(inner) }

    private fun withOutput(output: JsonElement) =
        request(Reply(toolResults = listOf(ToolResult("c", output = output))))

    private fun withChildren(children: List<CardElement>) = request(Reply(Card(children = children)))

    @Test
    fun `a hostile value is refused on every way in`() = withEmulator { novu ->
        val members = mutableMapOf<String, JsonElement>()
        val cyclic = JsonObject(members).also { members["self"] = it }
        val megabyte: JsonElement = JsonPrimitive("x".repeat(1_000_000))
        val atOutput = "json-value $.toolResults[0].output"
        val cases = listOf(
            cyclic to "$atOutput.self",
            obj("a b" to array(JsonNull, JsonPrimitive(Double.NaN))) to """$atOutput["a b"][1]""",
            JsonPrimitive(Float.NEGATIVE_INFINITY) to atOutput,
            JsonPrimitive("cut \uD83D") to atOutput,
            obj("\uDE00" to JsonNull) to atOutput,
            JsonUnquotedLiteral("""1,"more":2""") to atOutput,
            JsonPrimitive("18446744073709551617".toBigInteger()) to atOutput,
            JsonPrimitive("0.12345678901234567890123".toBigDecimal()) to atOutput,
            parse("1e999") to atOutput,
            parse("1e-999") to atOutput,
            nested(1000) to "json-depth $",
            JsonPrimitive("x".repeat(100_000_000)) to "body-size $",
            (1..60).fold(megabyte) { inner, _ -> array(inner, inner) } to "body-size $",
        )
        for ((output, place) in cases) {
            val typed = withOutput(output)
            val json =
                wire(obj("toolResults" to array(obj("toolCallId" to JsonPrimitive("c"), "output" to output))))
            val errors = listOf(
                failure { novu.client.sendReply(AGENT, typed) },
                failure { novu.client.sendReply(AGENT, json) },
                failure { novu.client.rawRequest("POST", "/v1/x", json) },
            )
            for (violations in listOf(validateReply(typed), validateReply(json)) +
                errors.map { it.violations }) {
                assertEquals(listOf(place), violations.places)
            }
            assertEquals(setOf(ErrorKind.VALIDATION), errors.map { it.kind }.toSet())
        }
        val badId = failure { novu.client.sendReply("\uD83D", hello) }
        assertEquals(listOf("json-value agentId"), badId.violations.places)
        assertEquals(0, novu.requests().size)
    }

    @Test
    fun `a number that loses nothing is taken however it is written`() {
        val numbers =
            parse("[-0, 1.50, 2e23, 1E+2, 100000000000000000000, 0.0e5, 5e-324, 0.30000000000000004]")
        assertEquals(emptyList(), validateReply(withOutput(numbers)))
    }

    @Test
    fun `the depth limit is the core's own`() {
        // The request, its list and the result are three levels.
        assertEquals(emptyList(), validateReply(withOutput(nested(124))))
        for (depth in 125..130) {
            assertEquals(
                listOf("json-depth $"),
                validateReply(withOutput(nested(depth))).places,
            )
        }
    }

    @Test
    fun `a hostile typed request is refused`() {
        val deep = (1..1000).fold(emptyList<CardElement>()) { inner, _ ->
            listOf(CardElement.Section(CardSection(inner)))
        }
        val cyclic = mutableListOf<CardElement>().also { it += CardElement.Section(CardSection(it)) }
        val cases = listOf(
            withChildren(deep) to "json-depth $",
            withChildren(cyclic) to "json-value $.reply.card.children[0].children",
            request(Reply(card { text("\uD83D") })) to "json-value $.reply.card.children[0].content",
            request(Reply("x".repeat(100_000_000))) to "body-size $",
        )
        for ((request, place) in cases) assertEquals(listOf(place), validateReply(request).places)
    }
}
