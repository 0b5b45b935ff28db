import dev.novuagents.Chat
import dev.novuagents.ChatConnection
import dev.novuagents.ChatCredentials
import dev.novuagents.ChatDecision
import dev.novuagents.ChatMessageStatus
import dev.novuagents.ChatOptions
import dev.novuagents.ChatPart
import dev.novuagents.ChatPartState
import dev.novuagents.ChatRole
import dev.novuagents.ChatSnapshot
import dev.novuagents.Client
import dev.novuagents.ClientOptions
import dev.novuagents.LogLevel
import dev.novuagents.NovuLog
import dev.novuagents.fromJson
import dev.novuagents.toJson
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.cancelChildren
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.mapNotNull
import kotlinx.coroutines.flow.onEach
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpResponse
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertIs
import kotlin.test.assertNotNull
import kotlin.test.assertNull
import kotlin.time.Duration.Companion.minutes

/** `cargo xtask test kotlin` starts the emulator and the Python support agent, and sets the variables. */
class ChatViewModelTest {
    private val url = System.getenv("NOVU_API_URL")
    private val http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()

    init {
        // Each cut is logged.
        NovuLog.handler = { level, line -> if (level != LogLevel.INFO) System.err.println(line) }
    }

    @Test
    fun `a streamed answer, a button and an approval`() {
        val endings = mapOf(ChatDecision.APPROVE to "Refunded.", ChatDecision.DENY to "No refund, then.")
        for ((decision, lastWord) in endings) {
            withScreen("ada-$decision") { model ->
                model.send("Where is order 88?")
                val answered = model.until { it.answers.size >= 2 }
                assertEquals(answersTo(88), answered.answers)

                val card = assertIs<ChatPart.Card>(answered.messages.last().parts.last()).value
                assertEquals(listOf("Refund it", "I can wait"), card.buttons.map { it.label })
                model.click(card.buttons[0], card)
                val asked = model.until { it.pendingActions.isNotEmpty() }
                val approval = assertIs<ChatPart.Approval>(asked.pendingActions.single()).value
                assertEquals("""refund {"order":"88"}""", "${approval.toolName} ${approval.input}")

                model.answer(approval, decision)
                model.until { it.answers.last() == lastWord && it.pendingActions.isEmpty() }
            }
        }
    }

    @Test
    fun `a failed message is retried and the background catches up`() = withScreen("bo") { model ->
        model.setForeground(false)
        model.until { it.connection == ChatConnection.PAUSED }
        // A wait beyond the two minutes that a call may take ends it at once.
        control("POST", "faults", """{"type": "rateLimit", "retryAfter": 600}""")
        model.send("Order 7").join()
        assertNotNull(model.state.value.problem)

        val failed = model.state.mapNotNull { it.snapshot?.messages?.lastOrNull() }
        model.retry(failed.first { it.status == ChatMessageStatus.FAILED }).join()
        model.setForeground(true)
        val end = model.until { it.answers.size >= 2 }
        assertEquals(listOf("Order 7") to answersTo(7), end.linesOf(ChatRole.USER) to end.answers)
    }

    @Test
    fun `fifty cuts of a WebSocket and expired tokens lose and double nothing`() = surviveCuts("ws")

    @Test
    fun `fifty cuts of a Socket IO connection and expired tokens lose and double nothing`() =
        surviveCuts("http")

    private fun surviveCuts(socket: String) {
        var conversationId: String? = null
        withScreen("cy-$socket", socket) { model ->
            for (cut in 1..50) {
                // One order's answer is cut short, and the next order leaves while there is no socket.
                val order = 2 * cut - 1
                control("GET", "chat/sockets?atLeast=1")
                model.send("Order $order").join()
                model.until { answersTo(order)[0] in it.answers }
                if (cut % 10 == 5) control("POST", "chat/expire-tokens")
                assertEquals("""{"cut":1}""", control("POST", "chat/cut-sockets"))
                model.send("Order ${order + 1}").join()
                assertNull(model.state.value.problem)
            }
            val end = model.until { it.answers.size >= 200 && !it.isRunning }
            assertEverythingOnce(end)
            conversationId = end.conversationId
        }

        // Novu's own record says the same.
        withScreen("cy-$socket", socket, conversationId) { model ->
            var page = model.until { it.hasMore }
            while (page.hasMore) {
                model.loadOlder().join()
                page = model.until { !it.hasMore || it.messages.size > page.messages.size }
            }
            assertEverythingOnce(page)
        }
    }

    private fun assertEverythingOnce(snapshot: ChatSnapshot) {
        assertEquals((1..100).map { "Order $it" }, snapshot.linesOf(ChatRole.USER))
        assertEquals((1..100).flatMap(::answersTo), snapshot.answers)
        assertEquals(300, snapshot.messages.size)
    }

    /** Shows a screen while [body] runs. [socket] is the scheme of the socket's URL. */
    private fun withScreen(
        subscriber: String,
        socket: String = "ws",
        conversationId: String? = null,
        body: suspend (ChatViewModel) -> Unit,
    ) = runBlocking {
        // The server's part.
        val json = Client(ClientOptions(apiUrl = url)).use {
            it.chatCredentials("helpdesk", subscriber).toJson()
        }
        val options = ChatOptions(conversationId, apiUrl = url, socketUrl = url.replaceFirst("http", socket))
        control("POST", "chat/cut-sockets")
        val model = ChatViewModel(this) {
            Chat.connect(
                System.getenv("NOVU_APPLICATION_IDENTIFIER"),
                ChatCredentials.fromJson(json),
                options,
            )
        }
        withTimeout(5.minutes) {
            model.until { it.connection == ChatConnection.CONNECTED }
            body(model)
        }
        coroutineContext.cancelChildren()
    }

    private suspend fun control(method: String, path: String, body: String = ""): String {
        val request = HttpRequest.newBuilder(URI("$url/_emulator/$path"))
            .header("Authorization", "ApiKey ${System.getenv("NOVU_SECRET_KEY")}")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build()
        val response =
            withContext(Dispatchers.IO) { http.send(request, HttpResponse.BodyHandlers.ofString()) }
        assertEquals(200, response.statusCode(), response.body())
        return response.body()
    }
}

private suspend fun ChatViewModel.until(isReached: (ChatSnapshot) -> Boolean) =
    state.onEach { assertNull(it.problem) }.mapNotNull { it.snapshot }.first { isReached(it) }

/** Each finished text, and each card's title in brackets. */
private fun ChatSnapshot.linesOf(role: ChatRole) = messages.filter {
    it.role == role && it.status == ChatMessageStatus.SENT
}.flatMap { it.parts }.mapNotNull {
    when (it) {
        is ChatPart.Text -> it.value.text.takeIf { _ -> it.value.state == ChatPartState.DONE }
        is ChatPart.Card -> "[${it.value.card.title}]"
        else -> null
    }
}

private val ChatSnapshot.answers get() = linesOf(ChatRole.ASSISTANT)

private fun answersTo(order: Int) =
    listOf("Order **$order** is two days late. Sorry about that.", "[Order $order]")
