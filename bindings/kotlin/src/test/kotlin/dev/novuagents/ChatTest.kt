package dev.novuagents

import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.onEach
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import kotlinx.serialization.json.jsonArray
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse
import kotlin.test.assertNull
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds

class ChatTest {
    @Test
    fun `credentials have Novu's hashes, travel as JSON and print none of them`() {
        val context = parse("""{"tenant": {"id": "acme"}, "app": "ios"}""")
        val credentials = Client(ClientOptions("test-secret", "http://localhost")).use {
            it.chatCredentials("support-bot", "user-1", context)
        }
        val hashes = mapOf(
            "subscriberHash" to "ccf8a00adca01386e1715f69853f22dc297c8785baa0b98b56f411cdb68ffe65",
            "agentHash" to "96f8e64eb9d17a4d7786f3266020db99c0811dc1489e1f0c26f1e1ee7111534b",
            "contextHash" to "2a8bfd7b4f2a14eabf0aaf0f7da6449369ccaedeb60a9165759083ed54bb5d6f",
        )
        val json = credentials.toJson()
        assertEquals(credentials, ChatCredentials.fromJson(json))
        assertContains("$credentials", "user-1")
        for ((name, hash) in hashes) {
            assertEquals(hash, parse(json)[name].text)
            val misread = failure { ChatCredentials.fromJson("\"$hash\"") }
            assertEquals(ErrorKind.VALIDATION, misread.kind)
            assertFalse(hash in "$credentials ${misread.stackTraceToString()}")
        }
    }

    @Test
    fun `a bad option or argument is named`() = withEmulator { novu ->
        val socket = novu.socketUrl
        val cases = mapOf(
            "socket" to ChatOptions(apiUrl = novu.url, socketUrl = "ftp://localhost"),
            "not both" to ChatOptions(apiUrl = novu.url, socketUrl = socket, region = Region.EU),
            "timeout" to ChatOptions(apiUrl = novu.url, socketUrl = socket, timeout = (-1).seconds),
            "zero" to ChatOptions(apiUrl = novu.url, socketUrl = socket, keepAlive = Duration.ZERO),
            "retries" to ChatOptions(apiUrl = novu.url, socketUrl = socket, maxRetries = -1),
            "none.pem" to ChatOptions(apiUrl = novu.url, socketUrl = socket, caFile = "/no/such/none.pem"),
        )
        for ((cause, options) in cases) assertContains(failure { novu.chat(options) }.message, cause)
        novu.chat().use { chat ->
            assertEquals(listOf("chat-text $.text"), failure { chat.send(" ") }.violations.places)
            assertEquals(listOf("json-value text"), failure { chat.send("\uD800") }.violations.places)
        }
    }

    @Test
    fun `a cancelled send fails, and its retry posts once`() = withEmulator { novu ->
        novu.chat().use { chat ->
            chat.pause()
            val before = novu.requests().size
            novu.inject("""{"type": "hangAfterApplying"}""")
            val call = async(Dispatchers.Default) { chat.send("Hello") }
            novu.control("requests?waitFor=${before + 1}&timeoutMs=30000")
            chat.until { it.messages.singleOrNull()?.status == ChatMessageStatus.SENDING }
            call.cancel()
            assertFailsWith<CancellationException> { call.await() }
            val failed = chat.until { it.messages.single().status == ChatMessageStatus.FAILED }

            chat.retry(failed.messages.single().id)
            val id = chat.conversations().conversations.single().id
            novu.chat(novu.chatOptions(id)).use { assertEquals(listOf("Hello"), it.snapshots.value.said) }
        }
    }

    @Test
    fun `a slow collector skips to the latest`() = withEmulator { novu ->
        novu.chat().use { chat ->
            val (hasBegun, mayGoOn) = List(2) { CompletableDeferred<Unit>() }
            val slow = chat.snapshots.onEach {
                hasBegun.complete(Unit)
                mayGoOn.await()
            }
            val seen = async { slow.take(2).toList() }
            hasBegun.await()
            for (text in listOf("A", "B", "C")) chat.send(text)
            chat.until { it.said.size == 3 }
            mayGoOn.complete(Unit)
            assertEquals(listOf(emptyList(), listOf("A", "B", "C")), seen.await().map { it.said.sorted() })
        }
    }

    @Test
    fun `conversations are listed and opened`() = withEmulator { novu ->
        novu.chat().use { chat ->
            chat.send("First")
            chat.open(null)
            chat.send("Second")
            val page = chat.conversations()
            assertEquals(listOf("Second", "First"), page.conversations.map { it.title })
            assertNull(page.next)
            chat.open(page.conversations[1].id)
            assertEquals(listOf("First"), chat.until { it.conversationId == page.conversations[1].id }.said)
        }
    }

    @Test
    fun `pausing and cancelling drop the socket, and a closed chat refuses calls`() = withEmulator { novu ->
        val chat = novu.chat()
        val screen = launch { chat.use { awaitCancellation() } }
        novu.untilSockets(1)
        chat.pause()
        novu.untilSockets(0)
        chat.resume()
        novu.untilSockets(1)
        screen.cancelAndJoin()
        novu.untilSockets(0)
        chat.until { it.connection == ChatConnection.CLOSED }
        assertEquals(ErrorKind.CONFIG, failure { chat.send("Hello") }.kind)
    }

    @Test
    fun `metadata reaches the agent, and Stop ends its turn`() = withStalledAgent("later") { novu, chat ->
        val nested = failure { chat.send("Hello", parse("""{"cart": {"items": 2}}""")) }
        assertEquals(listOf("chat-metadata $.metadata.cart"), nested.violations.places)
        val metadata = parse("""{"page": "/cart", "items": 2}""")
        chat.send("Hello", metadata)
        assertEquals(metadata, novu.payload()["message"]["metadata"])
        assertEquals(listOf(true, false), listOf(chat.stop(), chat.stop()))
    }

    @Test
    fun `the older release refuses metadata and Stop`() = withStalledAgent("3.19") { _, chat ->
        assertContains(failure { chat.send("Hello", parse("""{"page": "/cart"}""")) }.message, "3.19.0")
        chat.send("Hello")
        assertContains(failure { chat.stop() }.message, "3.19.0")
    }

    @Test
    fun `an approval shows and is answered on both releases`() = listOf("3.19", "later").forEach { release ->
        withStalledAgent(release) { novu, chat ->
            chat.send("Refund")
            val said = novu.payload()
            val request = """{
                "conversationId": ${said["conversationId"]},
                "integrationIdentifier": ${said["integrationIdentifier"]},
                "toolApprovalRequest": {"approvalId": "a", "toolCallId": "t", "name": "refund"},
                "reply": {"toolApprovalCard": {}}
            }"""
            novu.client.sendReply(AGENT, parse(request))
            chat.until { it.pendingActions.isNotEmpty() }
            chat.answerApproval("a", ChatDecision.APPROVE)
            chat.until { it.pendingActions.isEmpty() }
            assertEquals("tool-approval:approve:a", novu.payload()["action"]["id"].text)
        }
    }
}

/** The agent's bridge is another emulator, which never answers, so its turns go on. */
private fun withStalledAgent(release: String, body: suspend (Emulator, Chat) -> Unit) {
    withEmulator { bridge ->
        repeat(2) { bridge.inject("""{"type": "hang"}""") }
        withEmulator { novu ->
            novu.control("switches", """{"release": "$release"}""", "PATCH")
            novu.control("agents/$AGENT/bridge", """{"url": "${bridge.url}/api/novu"}""", "PUT")
            novu.chat().use { withTimeout(60.seconds) { body(novu, it) } }
        }
    }
}

/** What the agent was last sent. */
private fun Emulator.payload() = parse(control("deliveries").body())["deliveries"].jsonArray.last()["payload"]

private val Emulator.socketUrl get() = url.replaceFirst("http", "ws")

private fun Emulator.chatOptions(conversationId: String? = null) = ChatOptions(conversationId, url, socketUrl)

private suspend fun Emulator.chat(options: ChatOptions = chatOptions()) =
    Chat.connect(applicationIdentifier, client.chatCredentials(AGENT, "ada"), options)

/** The emulator can wait for a socket to open, but not for one to close. */
private suspend fun Emulator.untilSockets(count: Int) {
    do yield() while (parse(control("chat/sockets?atLeast=$count").body())["open"].text != "$count")
}

private suspend fun Chat.until(isReached: (ChatSnapshot) -> Boolean) = snapshots.first { isReached(it) }

private val ChatSnapshot.said
    get() = messages.filter {
        it.role == ChatRole.USER
    }.map { (it.parts.single() as ChatPart.Text).value.text }
