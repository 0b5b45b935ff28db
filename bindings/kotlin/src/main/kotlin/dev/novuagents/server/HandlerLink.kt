package dev.novuagents

import dev.novuagents.ffi.HttpResponse
import dev.novuagents.ffi.NativeBridge
import dev.novuagents.ffi.NativeStep
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.Job
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.launch
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong
import kotlin.coroutines.ContinuationInterceptor
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.EmptyCoroutineContext

/** Pulls the steps of a bridge's link, and runs its handlers as coroutines. */
internal class HandlerLink(
    private val native: NativeBridge,
    private val agents: Map<String, Agent>,
    private val handlerContext: CoroutineContext,
) {
    private val lastTicket = AtomicLong()
    private val open = ConcurrentHashMap<ULong, Work>()
    private val running = ConcurrentHashMap<ULong, Job>()

    /** A request or a run, whose handlers inherit the context of its caller. */
    class Work(val ticket: ULong, val caller: CoroutineContext) {
        val thrown = ThrownErrors()

        /** A response that was not known at once. */
        val response = CompletableDeferred<HttpResponse>()

        /** What its turn failed with, if anything. */
        val end = CompletableDeferred<Throwable?>()
    }

    /** [start] gives the ticket to the core, and says whether an end will come for it. */
    fun open(caller: CoroutineContext, start: (ticket: ULong) -> Boolean): Work? {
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

    private fun take(step: NativeStep) {
        when (step) {
            is NativeStep.Begin -> open[step.ticket] = Work(step.ticket, EmptyCoroutineContext)
            is NativeStep.Respond -> open[step.ticket]?.response?.complete(step.response)
            is NativeStep.Invoke -> invoke(step)
            is NativeStep.Cancel -> running[step.id]?.cancel()
            is NativeStep.End -> end(step)
            is NativeStep.Log -> NovuLog.log(LogLevel(step.level), step.line)
        }
    }

    private fun end(step: NativeStep.End) {
        val work = open.remove(step.ticket) ?: return
        work.end.complete(step.error?.let(work.thrown::restoreForCaller))
    }

    @OptIn(ExperimentalCoroutinesApi::class)
    private fun invoke(step: NativeStep.Invoke) {
        val work = step.ticket?.let(open::get) ?: Work(0u, EmptyCoroutineContext)
        val invocation = Invocation(step.invocation, work.thrown, step.error?.let(work.thrown::restore))
        val handler = CoroutineScope(contextFor(work) + SupervisorJob()).async {
            invocation.convert(agents.getValue(step.agentId).handlers.getValue(step.handler)(invocation))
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
