import dev.novuagents.java.*;
import java.time.Duration;
import java.util.Map;

/** The manual's Java sample. It is compiled, and not run. */
class ManualSamples {
    static void answerAndSpeak() throws Exception {
        Agent helpdesk = Agent.builder("helpdesk")
            .onMessage(ctx -> "You said " + ctx.getMessage().getText())
            .build();

        try (Client client = new Client(options -> options.timeout(Duration.ofSeconds(10)))) {
            var conversation = ConversationRefs.of("helpdesk", "6710f3a2c4b5d6e7f8091a2b", "slack");
            client.turn(conversation, options -> options.key("job-7"), turn -> {
                turn.reply(Cards.card("Order 88", Cards.text("It has shipped.")));
                turn.trigger("shipped", options -> options.payload(Map.of("order", 88)));
            });
        }
    }
}
