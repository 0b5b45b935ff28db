package helpdesk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.novuagents.java.Bridge;
import dev.novuagents.java.TestKit;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Timeout(120)
class HelpdeskTest {
    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final JsonMapper json = new JsonMapper();
    private JsonNode novu;

    @Test
    void aClickResolvesTheConversation() {
        try (var kit = new TestKit(List.of(Helpdesk.AGENT))) {
            kit.say("Hello");
            assertEquals("Glad to hear it.", kit.click("Yes").get(0).getMarkdown());
            assertEquals("resolved", kit.getStatus());
        }
    }

    /** Talks to the server through `novu-agents emulate`, which NOVU_AGENTS_BIN names. */
    @Test
    void theServerAnswersAMessage() throws Exception {
        var emulator = new ProcessBuilder(System.getenv("NOVU_AGENTS_BIN"), "emulate", "--json", "--port", "0").start();
        try {
            novu = json.readTree(emulator.inputReader().readLine());
            var conversation = "conversations/" + novu.get("conversationId").asString();
            Bridge bridge;
            try (var server = SpringApplication.run(
                    Helpdesk.class,
                    "--server.port=0",
                    "--novu.api-url=" + novu.get("url").asString(),
                    "--novu.secret-key=" + novu.get("secretKey").asString())) {
                bridge = server.getBean(Bridge.class);
                var url = "http://127.0.0.1:" + server.getEnvironment().getProperty("local.server.port") + "/api/novu";
                control("PUT", "agents/helpdesk/bridge", Map.of("url", url));
                var delivery = control("POST", conversation + "/actions", Map.of("type", "say", "text", "Héllo"));
                control("GET", "deliveries/" + delivery.get("id").asString() + "/wait", null);

                var unsigned = HttpRequest.newBuilder(URI.create(url + "?action=agent-event&agentId=helpdesk"))
                    .POST(HttpRequest.BodyPublishers.ofString("{}"));
                assertEquals(401, http.send(unsigned.build(), HttpResponse.BodyHandlers.discarding()).statusCode());
            }
            var messages = control("GET", conversation, null).get("messages");
            assertEquals("You said Héllo", messages.get(1).get("markdown").asString());
            assertEquals("Did that help?", messages.get(2).get("card").get("title").asString());
            assertFalse(bridge.stats().isReady());
        } finally {
            emulator.destroyForcibly();
        }
    }

    private JsonNode control(String method, String path, Map<String, String> body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(novu.get("url").asString() + "/_emulator/" + path))
            .headers("Authorization", "ApiKey " + novu.get("secretKey").asString(), "Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body == null ? "" : json.writeValueAsString(body)));
        var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertEquals(200, response.statusCode(), response.body());
        return json.readTree(response.body());
    }
}
