package dev.novuagents

import dev.novuagents.ffi.TokenHost
import dev.novuagents.ffi.TokenRequest
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.launch

/** Runs the bearer token's function where it may block. Rust calls this on the core's only thread. */
internal class TokenProvider(private val provide: suspend () -> String) : TokenHost {
    override fun start(request: TokenRequest) {
        CoroutineScope(Dispatchers.IO).launch {
            val token = runCatching { provide().wellFormed() }
            request.use { it.answer(token.isSuccess, token.getOrElse { error -> "$error".wellFormed() }) }
        }
    }
}
