import NovuAgents
import Testing

@testable import ChatExample

@MainActor @Suite(.serialized, .timeLimit(.minutes(5)))
struct ChatViewModelTests {
    @Test(arguments: [(ChatDecision.approve, "Refunded."), (.deny, "No refund, then.")])
    func aStreamedAnswerAButtonAndAnApproval(decision: ChatDecision, lastWord: String) async throws {
        try await withScreen(of: "ada-\(decision)") { model in
            await model.send("Where is order 88?")
            let answered = try await model.until { $0.lines(of: .assistant).count >= 2 }
            #expect(answered.lines(of: .assistant) == answers(to: 88))

            guard case .card(let card)? = answered.messages.last?.parts.last else { throw Missing() }
            #expect(card.buttons.map(\.label) == ["Refund it", "I can wait"])
            await model.click(card.buttons[0], in: card)
            let asked = try await model.until { !$0.pendingActions.isEmpty }
            guard case .approval(let approval) = asked.pendingActions[0] else { throw Missing() }
            #expect(approval.toolName == "refund" && approval.input == ["order": "88"])

            await model.answer(approval, decision)
            try await model.until { $0.lines(of: .assistant).last == lastWord && $0.pendingActions.isEmpty }
        }
    }

    @Test func aFailedMessageIsRetriedAndTheBackgroundCatchesUp() async throws {
        try await withScreen(of: "bo") { model in
            model.setForeground(false)
            try await model.until { $0.connection == .paused }
            // A wait beyond the two minutes that a call may take ends it at once.
            try await control("POST", "faults", #"{"type": "rateLimit", "retryAfter": 600}"#)
            await model.send("Order 7")
            #expect(model.problem != nil)

            await model.loadOlder()
            let failed = try await model.until { $0.messages.last?.status == .failed }
            await model.retry(failed.messages[0])
            model.setForeground(true)
            let end = try await model.until { $0.lines(of: .assistant).count >= 2 }
            #expect(end.lines(of: .user) == ["Order 7"] && end.lines(of: .assistant) == answers(to: 7))
        }
    }

    @Test(arguments: ["ws", "http"])
    func fiftyCutsAndExpiredTokensLoseAndDoubleNothing(socket: String) async throws {
        let orders = 1...100
        var conversationId: String?
        func expectEverythingOnce(_ snapshot: ChatSnapshot) {
            #expect(snapshot.lines(of: .user) == orders.map { "Order \($0)" })
            #expect(snapshot.lines(of: .assistant) == orders.flatMap(answers))
            #expect(snapshot.messages.count == 300)
        }

        try await control("POST", "chat/cut-sockets")
        try await withScreen(of: "cy-\(socket)", socket: socket) { model in
            for cut in 1...50 {
                // One order's answer is cut short, and the next order leaves while there is no socket.
                let order = 2 * cut - 1
                try await control("GET", "chat/sockets?atLeast=1")
                await model.send("Order \(order)")
                try await model.until { $0.lines(of: .assistant).contains(answers(to: order)[0]) }
                if cut % 10 == 5 { try await control("POST", "chat/expire-tokens") }
                #expect(try await control("POST", "chat/cut-sockets") == ["cut": 1])
                await model.send("Order \(order + 1)")
                #expect(model.problem == nil)
            }
            let end = try await model.until { $0.lines(of: .assistant).count >= 200 && !$0.isRunning }
            expectEverythingOnce(end)
            conversationId = end.conversationId
        }

        // Novu's own record says the same.
        try await withScreen(of: "cy-\(socket)", socket: socket, conversationId: conversationId) { model in
            var page = try await model.until { $0.hasMore }
            while page.hasMore {
                await model.loadOlder()
                page = try await model.until { !$0.hasMore || $0.messages.count > page.messages.count }
            }
            expectEverythingOnce(page)
        }
    }
}

private struct Missing: Error {}
