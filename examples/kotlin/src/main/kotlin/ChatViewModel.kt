import dev.novuagents.CardButton
import dev.novuagents.CardControl
import dev.novuagents.CardElement
import dev.novuagents.Chat
import dev.novuagents.ChatApprovalPart
import dev.novuagents.ChatCardPart
import dev.novuagents.ChatDecision
import dev.novuagents.ChatMessage
import dev.novuagents.ChatSnapshot
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Job
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.flow.update
import kotlinx.coroutines.launch

/**
 * @property snapshot Null until the chat has signed in.
 * @property problem Why the latest action failed, if it did.
 */
data class ChatScreenState(val snapshot: ChatSnapshot? = null, val problem: String? = null)

/**
 * The state and the actions of a chat screen.
 *
 * @param scope On Android, `viewModelScope`. Cancelling it closes the chat.
 * @param connect Fetches credentials from your server and calls `Chat.connect`.
 */
class ChatViewModel(private val scope: CoroutineScope, connect: suspend () -> Chat) {
    private val chat = CompletableDeferred<Chat>()
    private val current = MutableStateFlow(ChatScreenState())
    val state: StateFlow<ChatScreenState> = current.asStateFlow()

    init {
        reporting {
            connect().use { connected ->
                chat.complete(connected)
                connected.snapshots.collect { latest -> current.update { it.copy(snapshot = latest) } }
            }
        }
    }

    fun send(text: String): Job = act { send(text) }

    fun retry(message: ChatMessage): Job = act { retry(message.id) }

    fun click(button: CardButton, card: ChatCardPart): Job =
        act { click(card.sourceMessageId, button.id, button.value) }

    fun answer(approval: ChatApprovalPart, decision: ChatDecision): Job =
        act { answerApproval(approval.approvalId, decision) }

    fun loadOlder(): Job = act { loadOlder() }

    fun setForeground(isForeground: Boolean): Job = act { if (isForeground) resume() else pause() }

    private fun act(action: suspend Chat.() -> Unit): Job = reporting {
        val connected = chat.await()
        current.update { it.copy(problem = null) }
        connected.action()
    }

    private fun reporting(action: suspend () -> Unit): Job = scope.launch {
        try {
            action()
        } catch (error: Exception) {
            ensureActive()
            current.update { it.copy(problem = error.message) }
        }
    }
}

/** The buttons in the card's rows of actions. */
val ChatCardPart.buttons: List<CardButton>
    get() = card.children
        .filterIsInstance<CardElement.Actions>()
        .flatMap { it.value.children }
        .filterIsInstance<CardControl.Button>()
        .map { it.value }
