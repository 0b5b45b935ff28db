import Foundation
import NovuAgents
import Testing

@Test func aRegionOrAnAPIURLChoosesTheServer() throws {
    #expect("\(try Client(secretKey: "k", region: .eu))" == "Client(apiURL: https://eu.api.novu.co)")
    #expect("\(try Client(secretKey: "k", region: .us))" == "Client(apiURL: https://api.novu.co)")
    #expect(
        "\(try Client(secretKey: "k", apiURL: "http://localhost/v1/"))" == "Client(apiURL: http://localhost)")
}

@Test func aBadOptionIsAConfigErrorThatNamesIt() async throws {
    let url = "https://localhost"
    let cases: [(String, () throws -> Client)] = [
        ("NOVU_SECRET_KEY", { try Client(secretKey: "", apiURL: url) }),
        ("API URL", { try Client(secretKey: "k", apiURL: "novu") }),
        ("mars", { try Client(secretKey: "k", region: Region(rawValue: "mars")) }),
        ("not both", { try Client(secretKey: "k", apiURL: url, region: .eu) }),
        ("timeout", { try Client(secretKey: "k", apiURL: url, timeout: .seconds(-1)) }),
        ("retries", { try Client(secretKey: "k", apiURL: url, maxRetries: -1) }),
        ("none.pem", { try Client(secretKey: "k", apiURL: url, caFile: "/no/such/none.pem") }),
    ]
    for (cause, make) in cases {
        let error = try await failure(of: make)
        #expect(error.kind == .config && error.message.contains(cause), "\(error)")
    }
}

@Test func aCallCarriesItsKeyAndTheUserAgent() async throws {
    try await withEmulator { novu in
        try await novu.client().sendReply(agentId: agent, request: hello, idempotencyKey: "job-7")
        let sent = try #require(try await novu.requests().first)
        #expect(sent["idempotencyKey"] == "job-7")
        #expect("\(sent["userAgent"] ?? "")".contains("(swift)"))
    }
}

@Test func theClientOrTheCallSetsTheTimeout() async throws {
    try await withEmulator { novu in
        let client = try Client(secretKey: novu.secretKey, apiURL: novu.url, timeout: .milliseconds(300))
        for (timeout, shown) in [(nil, "300ms"), (Duration.milliseconds(200), "200ms")] {
            try await novu.inject(["type": "hang"])
            let error = try await failure {
                try await client.sendReply(agentId: agent, request: hello, timeout: timeout)
            }
            #expect(error.kind == .timeout && error.message.contains(shown))
        }
    }
}

@Test func maxRetriesBoundsTheAttempts() async throws {
    try await withEmulator { novu in
        for _ in 1...3 { try await novu.inject(["type": "rateLimit", "retryAfter": 0]) }
        let client = try novu.client(maxRetries: 1)
        #expect(
            try await failure { try await client.sendReply(agentId: agent, request: hello) }.status == 429)
        #expect(try await novu.requests().count == 2)
    }
}

@Test(arguments: [false, true])
func aDroppedResponsePostsTwiceOnlyOnRequest(resend: Bool) async throws {
    try await withEmulator { novu in
        try await novu.inject(["type": "dropResponse"])
        let client = try Client(secretKey: novu.secretKey, apiURL: novu.url, resendWhenUnsure: resend)
        if resend {
            try await client.sendReply(agentId: agent, request: hello)
        } else {
            let error = try await failure { try await client.sendReply(agentId: agent, request: hello) }
            #expect(error.kind == .connection && error.outcome == .unknown && error.status == nil)
        }
        #expect(try await novu.messages().count == (resend ? 2 : 1))
    }
}

@Test func cancellingAHungCallEndsItAndItsRetries() async throws {
    try await withEmulator { novu in
        try await novu.inject(["type": "hang"])
        let client = try novu.client(maxRetries: 4)
        let task = Task {
            try await client.sendReply(agentId: agent, request: correction, timeout: .seconds(3))
        }
        try await novu.control("requests?waitFor=1&timeoutMs=30000")
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        // Left running, the call would time out and be resent within this wait.
        #expect(try await novu.control("requests?waitFor=2&timeoutMs=5000").status == 408)
    }
}

@Test func aTaskThatIsAlreadyCancelledSendsNothing() async throws {
    try await withEmulator { novu in
        let client = try novu.client()
        let task = Task {
            withUnsafeCurrentTask { $0?.cancel() }
            try await client.sendReply(agentId: agent, request: hello)
        }
        await #expect(throws: CancellationError.self) { try await task.value }
        try await client.sendReply(agentId: agent, request: correction)
        #expect(try await novu.requests().count == 1)
    }
}

@Test func tasksShareOneClient() async throws {
    try await withEmulator { novu in
        let client = try novu.client()
        try await withThrowingTaskGroup(of: Void.self) { group in
            for _ in 1...50 { group.addTask { try await client.sendReply(agentId: agent, request: hello) } }
            try await group.waitForAll()
        }
        #expect(try await novu.messages().count == 50)
    }
}
