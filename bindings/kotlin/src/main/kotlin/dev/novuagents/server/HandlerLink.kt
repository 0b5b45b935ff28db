package dev.novuagents

import dev.novuagents.ffi.HttpResponse
import dev.novuagents.ffi.NativeLink
import dev.novuagents.ffi.NativeStep
import dev.novuagents.ffi.hookFailureRecords
import dev.novuagents.ffi.logTurnEnds
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.Job
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeoutOrNull
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.jsonObject
import java.util.Collections
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.atomic.AtomicLong
import kotlin.coroutines.ContinuationInterceptor
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.time.Duration.Companion.seconds

private const val ON_ERROR = "onError"

/** A hook that hangs must not keep a bridge from closing. */
private val REPORT_PATIENCE = 5.seconds

/** Pulls the steps of a bridge's link, and runs its handlers as coroutines. */
internal class HandlerLink(
    agents: List<Agent>,
    private val handlerContext: CoroutineContext,
    private val logs: Logs,
    private val onTurnEnd: ((TurnReport) -> Unit)? = null,
) {
    val native = NativeLink()
    val middleware = CopyOnWriteArrayList<Middleware>()
    private val agents = agents.associateBy(Agent::id)
    private val lastTicket = AtomicLong()
    private val open = ConcurrentHashMap<ULong, Work>()
    private val running = ConcurrentHashMap<ULong, Job>()

    init {
        if (onTurnEnd != null) logTurnEnds()
    }

    /** A request or a run, whose handlers inherit the context of its caller. */
    class Work(val ticket: ULong, val caller: CoroutineContext) {
        val thrown = ThrownErrors()

        /** Those of each conversation's newest turn, for its error handler. A test kit's work has many turns. */
        val locals = HashMap<String, MutableMap<String, Any?>>()

        /** The call of `onTurnEnd`, which the end waits for. */
        var report: Job? = null

        /** A response that was not known at once. */
        val response = CompletableDeferred<HttpResponse>()

        /** What its turn failed with, if anything. */
        val end = CompletableDeferred<Throwable?>()
    }

    /** [start] gives the ticket to the core, and says whether an end will come for it. */
    fun open(caller: CoroutineContext, start: (ticket: ULong) -> Boolean): Work? {
        logs.followLevel()
        val work = Work(lastTicket.incrementAndGet().toULong(), caller)
        open[work.ticket] = work
        var hasStarted = false
        try {
            hasStarted = callNative { start(work.ticket) }
        } finally {
            if (!hasStarted) open.remove(work.ticket)
        }
        return work.takeIf { hasStarted }
    }

    /** Goes on until no work is open. */
    fun pull() {
        CoroutineScope(Dispatchers.Default).launch {
            do {
                val (steps, hasMore) = native.nextSteps()
                steps.forEach(::take)
            } while (hasMore)
        }
    }

    /** Runs a hook of the user's. If it throws, that is logged. */
    fun callHook(name: String, hook: () -> Unit) {
        val error = runCatching(hook).exceptionOrNull() ?: return
        hookFailureRecords(name, traceOf(error)).forEach { logs.write(it, error) }
    }

    /** Once the bridge has closed, lets the last turns be reported before the program ends. */
    suspend fun awaitReports() {
        if (onTurnEnd != null) withTimeoutOrNull(REPORT_PATIENCE) { open.values.forEach { it.end.join() } }
    }

    private fun take(step: NativeStep) {
        when (step) {
            is NativeStep.Begin -> open[step.ticket] = Work(step.ticket, EmptyCoroutineContext)
            is NativeStep.Respond -> open[step.ticket]?.response?.complete(step.response)
            is NativeStep.Invoke -> invoke(step)
            is NativeStep.Cancel -> running[step.id]?.cancel()
            is NativeStep.End -> end(step)
            is NativeStep.Log -> log(step)
        }
    }

    private fun log(step: NativeStep.Log) {
        val (record, work) = step.record to step.ticket?.let(open::get)
        val error = record.error?.toException() ?: record.thrown?.let { work?.thrown?.find(it) }
        logs.write(record, error)
        if (onTurnEnd == null || record.name != "turn.end") return
        // Off the thread that pulls, so that the hook may block.
        val report = CoroutineScope(Dispatchers.IO).launch {
            callHook("onTurnEnd") {
                onTurnEnd(TurnReport(Json.parseToJsonElement(record.fieldsJson).jsonObject, error))
            }
        }
        work?.report = report
    }

    private fun end(step: NativeStep.End) {
        val work = open[step.ticket] ?: return
        fun finish() {
            open.remove(step.ticket)
            work.end.complete(step.error?.let(work.thrown::restoreForCaller))
        }
        work.report?.invokeOnCompletion { finish() } ?: finish()
    }

    @OptIn(ExperimentalCoroutinesApi::class)
    private fun invoke(step: NativeStep.Invoke) {
        val work = step.ticket?.let(open::get) ?: Work(0u, EmptyCoroutineContext)
        val isForError = step.handler == ON_ERROR
        if (!isForError) work.locals.remove(step.conversationId)
        val locals = work.locals.getOrPut(step.conversationId) { Collections.synchronizedMap(HashMap()) }
        val cause = step.error?.let(work.thrown::restore)
        val invocation = Invocation(step.invocation, work.thrown, cause, locals, logs)
        val around = if (isForError) emptyList() else middleware.toTypedArray().asList()
        val handler = CoroutineScope(contextFor(work) + SupervisorJob()).async {
            invocation.call(
                step.handler,
                agents.getValue(step.agentId).handlers.getValue(step.handler),
                around,
            )
        }
        running[step.id] = handler
        // This also hears of a handler that never started, as when its dispatcher is closed.
        handler.invokeOnCompletion { error ->
            running.remove(step.id)
            invocation.finish(error?.let { Result.failure(it) } ?: Result.success(handler.getCompleted()))
        }
    }

    /** Undispatched, a handler would run on the thread that pulls, and so hold up every other turn. */
    private fun contextFor(work: Work): CoroutineContext {
        val context = work.caller.minusKey(ContinuationInterceptor) + handlerContext
        return if (context.isDispatched) context else context + Dispatchers.IO
    }
}
