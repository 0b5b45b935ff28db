import NovuAgents
import Observation

/// The state and the actions of a chat screen.
@MainActor @Observable
final class ChatViewModel {
    /// Nil until the chat has signed in.
    private(set) var snapshot: ChatSnapshot?
    /// Why the latest action failed, if it did.
    private(set) var problem: String?

    private let connect: @Sendable () async throws -> Chat
    private var chat: Chat?

    /// `connect` fetches credentials from your server and calls `Chat.connect`.
    init(connect: @escaping @Sendable () async throws -> Chat) {
        self.connect = connect
    }

    /// Keeps `snapshot` current until the task is cancelled, as SwiftUI does when the screen goes.
    func run() async {
        await reporting {
            let chat = try await connect()
            defer { chat.close() }
            self.chat = chat
            for try await latest in chat.snapshots { snapshot = latest }
        }
    }

    func send(_ text: String) async {
        await act { try await $0.send(text) }
    }

    func retry(_ message: ChatMessage) async {
        await act { try await $0.retry(messageId: message.id) }
    }

    func click(_ button: CardButton, in card: ChatCardPart) async {
        await act {
            try await $0.click(messageId: card.sourceMessageId, actionId: button.id, value: button.value)
        }
    }

    func answer(_ approval: ChatApprovalPart, _ decision: ChatDecision) async {
        await act { try await $0.answerApproval(approval.approvalId, decision) }
    }

    func loadOlder() async {
        await act { try await $0.loadOlder() }
    }

    func setForeground(_ isForeground: Bool) {
        if isForeground { chat?.resume() } else { chat?.pause() }
    }

    private func act(_ action: @MainActor (Chat) async throws -> Void) async {
        guard let chat else {
            problem = problem ?? "The chat is not connected yet."
            return
        }
        await reporting { try await action(chat) }
    }

    private func reporting(_ action: @MainActor () async throws -> Void) async {
        problem = nil
        do {
            try await action()
        } catch {
            if !Task.isCancelled { problem = "\(error)" }
        }
    }
}

extension ChatCardPart {
    /// The buttons in the card's rows of actions.
    var buttons: [CardButton] {
        card.children.flatMap { element -> [CardButton] in
            guard case .actions(let row) = element else { return [] }
            return row.children.compactMap { if case .button(let button) = $0 { button } else { nil } }
        }
    }
}
