// The Kotlin contender.

import dev.novuagents.Client
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.Json

fun main(arguments: Array<String>) = runBlocking {
    val (count, inFlight) = arguments.drop(2).map(String::toInt)
    val request = Json.parseToJsonElement(System.getenv("NOVU_BENCH_REQUEST"))
    val client = Client()
    for (line in listOf("ready", "done")) {
        coroutineScope {
            repeat(inFlight) { launch { repeat(count / inFlight) { client.sendReply("helpdesk", request) } } }
        }
        println(line)
        readln()
    }
}
