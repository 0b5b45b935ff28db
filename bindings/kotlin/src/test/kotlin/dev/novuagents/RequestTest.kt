package dev.novuagents

import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.jsonArray
import org.junit.jupiter.api.io.TempDir
import java.io.File
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertIs
import kotlin.test.assertNotNull
import kotlin.test.assertNull

class RequestTest {
    private fun assertArrivesAs(actions: String, request: ReplyRequest) = withEmulator { novu ->
        novu.client.sendReply(AGENT, request)
        assertEquals(wire(parse(actions)), novu.requests().single()["body"])
    }

    @Test
    fun `every card helper gives its wire form`() {
        val options = listOf(SelectOption("Mon", "1"))
        val card = card(title = "Parcel", imageUrl = "https://example.com/a.png") {
            text("Late", style = TextStyle.BOLD)
            image("https://example.com/b.png", alt = "A box")
            section {
                divider()
                link("Track", "https://example.com")
            }
            fields { field("Due", "Friday") }
            table(listOf("Kg"), listOf(listOf("2")), align = listOf(ColumnAlignment.RIGHT))
            actions {
                button("ok", "OK", style = ButtonStyle.DEFAULT, disabled = false)
                linkButton("Help", "https://example.com/help")
                select("day", "Day", options)
                radioSelect("at", "At", options)
            }
        }
        val json = """
        {"reply": {"card": {"type": "card", "title": "Parcel", "imageUrl": "https://example.com/a.png", "children": [
          {"type": "text", "content": "Late", "style": "bold"},
          {"type": "image", "url": "https://example.com/b.png", "alt": "A box"},
          {"type": "section", "children": [
            {"type": "divider"}, {"type": "link", "label": "Track", "url": "https://example.com"}]},
          {"type": "fields", "children": [{"type": "field", "label": "Due", "value": "Friday"}]},
          {"type": "table", "headers": ["Kg"], "rows": [["2"]], "align": ["right"]},
          {"type": "actions", "children": [
            {"type": "button", "id": "ok", "label": "OK", "style": "default", "disabled": false},
            {"type": "link-button", "label": "Help", "url": "https://example.com/help"},
            {"type": "select", "id": "day", "label": "Day", "options": [{"label": "Mon", "value": "1"}]},
            {"type": "radio_select", "id": "at", "label": "At", "options": [{"label": "Mon", "value": "1"}]}
          ]}
        ]}}}
        """
        assertArrivesAs(json, request(Reply(card)))
        assertEquals("Late", assertIs<CardElement.Text>(card.children.first()).value.content)
    }

    @Test
    fun `every effect gives its wire form`() {
        val options = listOf(Choice.Label("Porch"), Choice.identified("n", "Neighbour"))
        val prompt = HumanCard.prompt("Where?", options = options)
        val recipients = Recipients.Many(listOf(Recipient.Id("ada"), Recipient.topic("drivers")))
        val reply = Reply(
            content = Content.Markdown("Done"),
            files = listOf(OutgoingFile.fromUrl("a.pdf", "https://example.com/a.pdf")),
            typing = Typing.Status("Working"),
            signals = listOf(
                Signal.clearMetadata(),
                Signal.setMetadata("tries", JsonPrimitive(2)),
                Signal.deleteMetadata("draft"),
                Signal.trigger("late", to = recipients),
                Signal.human(HumanKind.CHOOSE, "hr_1", prompt, ttlSeconds = 60, to = Addressees.One("ada")),
            ),
            toolResults = listOf(ToolResult("c1", output = parse("""{"ok": true}"""))),
            toolApprovalRequest = ToolApprovalRequest("a1", "c2", "refund", from = "bot"),
            addReactions = listOf(AddReaction("m1", "check")),
            deleteMessages = listOf(DeleteMessage("m2")),
            resolve = Resolve("Fixed"),
        )
        val json = """
        {"reply": {"markdown": "Done", "files": [{"filename": "a.pdf", "url": "https://example.com/a.pdf"}]},
         "typing": {"status": "Working"},
         "signals": [
          {"type": "metadata", "action": "clear"},
          {"type": "metadata", "action": "set", "key": "tries", "value": 2},
          {"type": "metadata", "action": "delete", "key": "draft"},
          {"type": "trigger", "workflowId": "late", "to": ["ada", {"type": "Topic", "topicKey": "drivers"}]},
          {"type": "human", "kind": "choose", "requestId": "hr_1", "ttlSeconds": 60, "to": "ada",
           "card": {"title": "Where?", "options": ["Porch", {"id": "n", "label": "Neighbour"}]}}
         ],
         "toolResults": [{"toolCallId": "c1", "output": {"ok": true}}],
         "toolApprovalRequest": {"approvalId": "a1", "toolCallId": "c2", "name": "refund", "from": "bot"},
         "addReactions": [{"messageId": "m1", "emojiName": "check"}],
         "deleteMessages": [{"messageId": "m2"}],
         "resolve": {"summary": "Fixed"}}
        """
        assertArrivesAs(json, request(reply))
    }

    @Test
    fun `an edit and an error give their wire forms`() {
        assertArrivesAs(
            """{"edit": {"messageId": "m1", "content": {"markdown": "New"}}, "typing": "stop"}""",
            ReplyRequest(
                CONVERSATION,
                INTEGRATION,
                Edit("m1", Content.Markdown("New"), typing = Typing.Stop),
            ),
        )
        assertArrivesAs("""{"error": true}""", ReplyRequest(CONVERSATION, INTEGRATION, ReplyAction.Error))
    }

    @Test
    fun `a post returns its message and an effect returns nothing`() = withEmulator { novu ->
        val sent = assertNotNull(novu.client.sendReply(AGENT, hello))
        assertEquals(novu.messages().single()["id"].text, sent.messageId)
        assertNotNull(sent.platformThreadId)
        val trigger = Reply(signals = listOf(Signal.trigger("late")))
        for (reply in listOf(Reply(typing = Typing.Start), trigger, Reply(resolve = Resolve()))) {
            assertNull(novu.client.sendReply(AGENT, request(reply)))
        }
    }

    @Test
    fun `every JSON value arrives as given`() = withEmulator { novu ->
        val output = """[null,true,0,-9223372036854775808,18446744073709551615,9007199254740993,0.1,-2.5,""" +
            """"","é😀\"\\/\n\u0000",[],{},{"b":null,"a":[{"":false}]}]"""
        val typed = request(Reply(toolResults = listOf(ToolResult("c", output = parse(output)))))
        val json = wire(parse("""{"toolResults": [{"toolCallId": "c", "output": $output}]}"""))
        novu.client.sendReply(AGENT, typed)
        novu.client.sendReply(AGENT, json)
        assertEquals(3, novu.control("requests").body().split(output).size)
        assertEquals(
            json,
            novu.client.rawRequest("GET", "/_emulator/requests")["requests"].jsonArray[1]["body"],
        )
    }

    @Test
    fun `a raw request returns the whole response`() = withEmulator { novu ->
        val (body, options) = wire(parse("""{"typing": "stop"}""")) to CallOptions(idempotencyKey = "k")
        val response = novu.client.rawRequest("post", "/v1/agents/helpdesk/reply", body, options)
        assertEquals(parse("""{"data": null}"""), response)
        val sent = novu.requests().single()
        assertEquals(body to "k", sent["body"] to sent["idempotencyKey"].text)
        val error = failure { novu.client.rawRequest("GET", "/v1/../x") }
        assertEquals(listOf("path-id path"), error.violations.places)
    }

    @Test
    fun `file helpers encode and refuse`(@TempDir folder: File) {
        val expected = OutgoingFile("code.txt", mimeType = "text/plain", data = "NDcxMQ==")
        assertEquals(expected, OutgoingFile.fromBytes("code.txt", "4711".toByteArray()))
        File(folder, "code.txt").writeText("4711")
        assertEquals(expected, OutgoingFile.fromPath("$folder/code.txt"))

        val missing = failure { OutgoingFile.fromPath("$folder/none.txt") }
        assertEquals(listOf("file-unreadable $"), missing.violations.places)
        assertContains(missing.message, "none.txt")
        val large = failure { OutgoingFile.fromBytes("a", ByteArray(100_000_000)) }
        assertEquals(listOf("file-inline-size $"), large.violations.places)
    }
}
