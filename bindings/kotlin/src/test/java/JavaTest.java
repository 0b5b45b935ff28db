import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.novuagents.Content;
import dev.novuagents.NovuException;
import dev.novuagents.Reply;
import dev.novuagents.ReplyAction;
import dev.novuagents.ReplyRequest;
import dev.novuagents.ToolCall;
import dev.novuagents.java.*;
import dev.novuagents.testing.ShownMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The package for Java, from Java. */
class JavaTest {
    private static TestKit kit(AgentBuilder agent) {
        return new TestKit(List.of(agent.build()));
    }

    private static AgentBuilder shop() {
        return Agent.builder("shop");
    }

    private static List<String> texts(List<ShownMessage> messages) {
        return messages.stream().map(ShownMessage::getMarkdown).collect(Collectors.toList());
    }

    @Test
    void aTurnBlocksOrGivesFuturesInOrder() throws Exception {
        try (var kit = kit(shop())) {
            var conversation = ConversationRefs.fromJson(ConversationRefs.toJson(kit.getConversationRef()));
            var file = OutgoingFiles.fromBytes("report.txt", new byte[] {65});
            for (int run = 0; run < 2; run++) {
                kit.getClient().turn(conversation, options -> options.key("job-7"), turn -> {
                    turn.getMetadata().set("order", Map.of("items", List.of(1, "two")));
                    turn.reply("Draft", options -> options.files(List.of(file))).edit("Final");
                });
            }
            MessageHandle last = kit.getClient().turnAsync(conversation, turn -> {
                turn.trigger("shipped", options -> options.to("ada").payload(Map.of("order", 88)));
                turn.replyAsync("One");
                turn.streamAsync(Stream.of("T", "wo"));
                return turn.replyAsync("Three");
            }).get();
            assertFalse(last.getId().isEmpty());
            assertEquals(List.of("Final", "One", "Two", "Three"), texts(kit.getMessages()));
            assertEquals(1, kit.getMessages().get(0).getFiles().size());
            assertEquals(Map.of("order", Map.of("items", List.of(1L, "two"))), kit.getMetadata());
            assertEquals(Map.of("order", 88L), JsonValues.read(kit.getTriggers().get(0).getPayload()));
        }
    }

    @Test
    void aClientRepliesAndItsErrorsCanBeRead() throws Exception {
        try (var kit = kit(shop())) {
            var conversation = kit.getConversationRef();
            var id = conversation.getConversationId();
            var reply = new ReplyAction.Reply(new Reply(new Content.Markdown("Hello")));
            var request = new ReplyRequest(id, conversation.getIntegrationIdentifier(), reply);
            var sent = kit.getClient().sendReply("shop", request, options -> options.timeout(Duration.ofMinutes(1)));
            assertEquals(kit.getMessages().get(0).getId(), sent.getMessageId());

            var refused = kit.getClient().sendReplyAsync("shop", Map.of("conversationId", id));
            var error = (NovuException) assertThrows(ExecutionException.class, refused::get).getCause();
            assertEquals("validation not_applied", error.getKind() + " " + error.getOutcome());
        }
    }

    @Test
    void whatIsNotJsonIsRefused() {
        var cycle = new ArrayList<Object>();
        cycle.add(cycle);
        for (Object value : List.of(cycle, Map.of(1, 2), List.of(new Object()))) {
            var error = assertThrows(NovuException.class, () -> JsonValues.of(value));
            assertEquals("json-value", error.getViolations().get(0).getRule());
        }
    }

    @Test
    void handlersAnswerWithCardsStreamsAndFutures() {
        var isClosed = new AtomicBoolean();
        var agent = shop()
            .onMessage(ctx -> Cards.card(
                ctx.getPlatform() + " " + ctx.getMessage().getAttachments().get(0).getType(),
                Cards.actions(Cards.button("refund", "Refund it", "primary"))))
            .onAction(ctx -> ctx.requestToolApprovalAsync(new ToolCall("call-1", "refund")))
            .onToolApproval(ctx -> CompletableFuture.supplyAsync(() -> "Approved: " + ctx.getDecision().isApproved()))
            .onReaction(ctx -> Stream.of("Thank ", "you").onClose(() -> isClosed.set(true)))
            .onMessageUpdated(ctx -> ctx.ask("Why?", options -> options.ttl(Duration.ofHours(1))))
            .onMessageDeleted(ctx -> ctx.reply("Gone"));
        try (var kit = kit(agent)) {
            var card = (Map<?, ?>) JsonValues.read(kit.say("Hi", Map.of("a.png", new byte[] {1})).get(0).getCard());
            assertEquals("slack image", card.get("title"));
            assertTrue(card.toString().contains("style=primary"), card::toString);
            kit.click("Refund it");
            assertEquals(List.of("Approved: true"), texts(kit.approve()));
            assertEquals(List.of("Thank you"), texts(kit.react("heart")));
            assertTrue(isClosed.get());
            assertEquals(List.of(), kit.act(Map.of("type", "edit", "text", "Hello")));
            assertEquals(List.of("Gone"), texts(kit.act(Map.of("type", "delete"))));
        }
    }

    @Test
    void aRunOfTextAndMapsIsRelayed() {
        var agent = shop().onRun(ctx -> Stream.of(
            "You said ",
            Map.of("type", "TEXT_MESSAGE_CHUNK", "delta", ctx.modelMessages("openai").get(0).get("content"))));
        try (var kit = kit(agent)) {
            var answer = String.join(" ", texts(kit.say("Hi")));
            assertTrue(answer.matches("You said\\s.*Hi"), answer);
        }
    }

    @Test
    void aMiddlewareSharesItsThreadWithTheHandlerAndSeesItsException() {
        var transaction = new ThreadLocal<String>();
        var broken = new IOException("the disk is full");
        Middleware transactional = (ctx, next) -> {
            transaction.set("open");
            try {
                next.run();
                return "committed";
            } catch (IOException error) {
                ctx.getLocals().put("state", "rolled back");
                throw error;
            } finally {
                transaction.remove();
            }
        };
        var agent = shop()
            .onMessage(ctx -> {
                ctx.typing();
                if (ctx.getMessage().getText().equals("Fail")) throw broken;
                return transaction.get();
            })
            .onError((error, ctx) -> ctx.getLocals().get("state") + ": " + error.getMessage())
            .build();
        try (var kit = new TestKit(List.of(agent), options -> options.middleware(List.of(transactional)))) {
            assertEquals(List.of("open", "committed"), texts(kit.say("Hi")));
            assertEquals(broken.getMessage(), assertThrows(IOException.class, () -> kit.say("Fail")).getMessage());
            assertEquals("rolled back: the disk is full", texts(kit.getMessages()).get(4));
        }
    }

    @Test
    void theDeadlineInterruptsAHandlerInsideAMiddleware() throws Exception {
        var reason = new CompletableFuture<String>();
        var agent = shop().onMessage(ctx -> {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException interruption) {
                reason.complete(ctx.getCancelReason());
            }
            return null;
        }).build();
        Middleware plain = (ctx, next) -> {
            next.run();
            return null;
        };
        try (var kit = new TestKit(
                List.of(agent), options -> options.turnDeadline(Duration.ofSeconds(1)).middleware(List.of(plain)))) {
            assertEquals("turn_ended", assertThrows(NovuException.class, () -> kit.say("Hi")).getKind());
            assertEquals("deadline", reason.get());
        }
    }
}
