package dev.novuagents

import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpResponse
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith

const val AGENT = "helpdesk"
const val CONVERSATION = "6710f3a2c4b5d6e7f8091a2b"
const val INTEGRATION = "slack-helpdesk"
const val NOTICE = "The agent could not finish that. Please try again."

private val http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()

/** A `novu-agents emulate` process. */
class Emulator(process: Process) {
    private val details = parse(process.inputStream.bufferedReader().readLine())
    val url = details["url"].text
    val secretKey = details["secretKey"].text
    val applicationIdentifier = details["applicationIdentifier"].text
    val dashboardToken = details["dashboardToken"].text

    /** Never retries. */
    val client = Client(ClientOptions(secretKey = secretKey, apiUrl = url, maxRetries = 0))

    fun control(path: String, post: String? = null, method: String = "POST"): HttpResponse<String> {
        val request = HttpRequest.newBuilder(URI("$url/_emulator/$path"))
        request.headers("Authorization", "ApiKey $secretKey", "Content-Type", "application/json")
        post?.let { request.method(method, HttpRequest.BodyPublishers.ofString(it)) }
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString())
    }

    fun inject(fault: String) = assertEquals(200, control("faults", fault).statusCode())

    fun requests() = parse(control("requests").body())["requests"].jsonArray

    /** Every event that reached ingest, however it was batched. */
    fun events() = requests().flatMap { it["body"]["events"].jsonArray }.map { it["event"] }

    /** Starts another conversation, and gives its id. */
    fun open(platform: String) =
        parse(control("conversations", """{"platform": "$platform"}""").body())["id"].text

    fun state(conversation: String = CONVERSATION) = parse(control("conversations/$conversation").body())

    fun messages() = state()["messages"].jsonArray

    /** The markdown of the agent's messages. */
    fun texts() = messages().filter { it["sender"].text == "agent" }.map { it["markdown"].text }
}

fun withEmulator(body: suspend CoroutineScope.(Emulator) -> Unit) {
    val process = ProcessBuilder(System.getenv("NOVU_AGENTS_BIN"), "emulate", "--json", "--port", "0").start()
    try {
        val novu = Emulator(process)
        novu.client.use { runBlocking { body(novu) } }
    } finally {
        process.destroyForcibly().waitFor()
    }
}

fun parse(text: String) = Json.parseToJsonElement(text)

operator fun JsonElement.get(name: String) = jsonObject.getValue(name)

val JsonElement.text get() = jsonPrimitive.content

val List<Violation>.places get() = map { "${it.rule} ${it.path}" }

fun request(reply: Reply) = ReplyRequest(CONVERSATION, INTEGRATION, reply)

/** Novu's own JSON for a request with these actions. */
fun wire(actions: JsonElement): JsonElement {
    val ids = parse("""{"conversationId": "$CONVERSATION", "integrationIdentifier": "$INTEGRATION"}""")
    return JsonObject(ids.jsonObject + actions.jsonObject)
}

val hello = request(Reply("Hello"))

/** Safe to repeat, so the client retries it. */
val correction = ReplyRequest(CONVERSATION, INTEGRATION, Edit("m1", Content.Markdown("Goodbye")))

inline fun failure(call: () -> Unit) = assertFailsWith<NovuException>(block = call)

val slack = ConversationRef(AGENT, CONVERSATION, Platform.SLACK)

/** The log lines of [body], each after its level. */
inline fun logsOf(body: () -> Unit): List<String> {
    val lines = CopyOnWriteArrayList<String>()
    NovuLog.handler = { level, line -> lines += "$level $line" }
    try {
        body()
    } finally {
        NovuLog.handler = null
    }
    return lines
}
