// Runs tests/scenarios/lifecycle.json, whose README says what each step means.

import Foundation
import NovuAgents
import Testing

private struct Scenario: Decodable, CustomTestStringConvertible {
    let name: String
    let `in`: [String]
    let languages: [String]?
    let timeoutSeconds: Int?
    let steps: [JSONValue]
    let expect: Expected

    var testDescription: String { name }

    static func forSwift() throws -> [Self] {
        let file = URL(fileURLWithPath: #filePath + "/../../../../../tests/scenarios/lifecycle.json")
        let all = try JSONDecoder().decode([Self].self, from: Data(contentsOf: file.standardized))
        return all.filter { $0.in.contains("turn") && $0.languages?.contains("swift") != false }
    }
}

private struct Expected: Decodable {
    let messages: [String]
    let notices: Int?
    let triggers: Int?
    let error: JSONValue?
}

private struct Broken: Error {}

@Test func someLifecycleScenariosAreForSwift() throws {
    #expect(try Scenario.forSwift().count >= 10)
}

@available(macOS 15, iOS 18, *)
@Test(arguments: try Scenario.forSwift())
private func aTurnEndsAsTheScenarioSays(scenario: Scenario) async throws {
    try await withEmulator { novu in
        let timeout = scenario.timeoutSeconds.map { Duration.seconds($0) }
        let client = try Client(secretKey: novu.secretKey, apiURL: novu.url, timeout: timeout, maxRetries: 0)
        let executor = OneAtATime()
        let run = Task(executorPreference: executor) {
            try await client.turn(slack) { turn in
                let script = Script(turn: turn, novu: novu, executor: executor)
                for step in scenario.steps { try await script.perform(step) }
            }
        }
        switch await run.result {
        case .success: #expect(scenario.expect.error == .none)
        case .failure(is Broken): #expect(scenario.expect.error == "thrown")
        case .failure(let error):
            let (error, expected) = (try #require(error as? NovuError), try #require(scenario.expect.error))
            #expect(try error.kind.rawValue == expected.text("kind"), "\(error)")
            if let outcome = try? expected.text("outcome") { #expect(error.outcome.rawValue == outcome) }
        }
        // A turn of one's own posts no notice, and one would show among the messages.
        #expect(scenario.expect.notices ?? 0 == 0)
        #expect(try await novu.texts() == scenario.expect.messages)
        #expect(try await elements(novu.state()["triggers"]).count == scenario.expect.triggers ?? 0)
    }
}

/// Runs jobs in the order of their arrival, so that a verb which nobody awaits still begins in its place.
@available(macOS 15, iOS 18, *)
private final class OneAtATime: TaskExecutor, @unchecked Sendable {
    private let queue = DispatchQueue(label: "scenario")

    func enqueue(_ job: UnownedJob) {
        queue.async { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
}

@available(macOS 15, iOS 18, *)
private struct Script {
    let turn: Turn
    let novu: Emulator
    let executor: OneAtATime

    func perform(_ step: JSONValue) async throws {
        switch try? step.text("wait") {
        case nil: try await call(step)
        case "catch": try? await call(step)
        case "never": await start { try await call(step) }
        case "detached": await start { try? await call(step) }
        case "briefly":
            await withThrowingTaskGroup(of: Void.self) { race in
                race.addTask { try await call(step) }
                race.addTask { try await Task.sleep(for: .milliseconds(50)) }
                _ = await race.nextResult()
                race.cancelAll()
            }
        case let wait?: Issue.record("unknown wait \(wait)")
        }
    }

    private func start(_ verb: @escaping @Sendable () async throws -> Void) async {
        await withCheckedContinuation { begun in
            _ = Task(executorPreference: executor) {
                // The parent's turn on the executor comes when the verb first has to wait.
                begun.resume()
                try await verb()
            }
        }
    }

    private func call(_ step: JSONValue) async throws {
        switch try step.text("do") {
        case "control":
            let path = try String(step.text("path").dropFirst())
            #expect(try await novu.control(path, post: step["body"] ?? [:]).status == 200)
        case "reply": try await turn.reply(step.text("text"))
        case "typing": try await turn.typing()
        case "flush": try await turn.flush()
        case "stream": try await turn.stream(Producer(turn: turn, chunks: elements(step["chunks"])[...]))
        case "trigger": try turn.trigger(step.text("workflowId"))
        case "setMetadata": try turn.metadata.set(step.text("key"), #require(step["value"]))
        case "throw": throw Broken()
        case let verb: Issue.record("unknown step \(verb)")
        }
    }
}

private struct Producer: AsyncSequence, AsyncIteratorProtocol {
    let turn: Turn
    var chunks: ArraySlice<JSONValue>

    func makeAsyncIterator() -> Self { self }

    mutating func next() async throws -> String? {
        while let chunk = chunks.popFirst() {
            if case .string(let text) = chunk { return text }
            if case .integer(let pause)? = chunk["pauseMs"] {
                try await Task.sleep(for: .milliseconds(pause))
            } else if chunk["throw"] == true {
                throw Broken()
            } else {
                try await turn.reply(chunk.text("reply"))
            }
        }
        return nil
    }
}
