// An agent in Spring Boot. Set NOVU_SECRET_KEY, and give Novu this server's /api/novu as the bridge URL.

package helpdesk;

import dev.novuagents.java.Agent;
import dev.novuagents.java.Bridge;
import dev.novuagents.java.Cards;
import dev.novuagents.java.Client;
import dev.novuagents.servlet.BridgeServlet;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

@SpringBootApplication
public class Helpdesk {
    private static final Logger log = LoggerFactory.getLogger(Helpdesk.class);

    static final Agent AGENT = Agent.builder("helpdesk")
        .onMessage(ctx -> {
            ctx.reply("You said " + ctx.getMessage().getText());
            return Cards.card("Did that help?", Cards.actions(Cards.button("done", "Yes")));
        })
        .onAction(ctx -> {
            ctx.resolve();
            return "Glad to hear it.";
        })
        .build();

    @Bean
    Client novu(Environment settings) {
        return new Client(options -> options
            .secretKey(settings.getProperty("novu.secret-key"))
            .apiUrl(settings.getProperty("novu.api-url")));
    }

    /** Spring closes it, which waits for the open turns, before it closes the beans that it depends on. */
    @Bean
    Bridge bridge(Client novu) {
        return new Bridge(List.of(AGENT), novu, options -> options.onTurnEnd(
            report -> log.info("{} {} in {}", report.getEvent(), report.getOutcome(), report.getDuration())));
    }

    @Bean
    ServletRegistrationBean<BridgeServlet> bridgeServlet(Bridge bridge) {
        var servlet = new ServletRegistrationBean<>(new BridgeServlet(bridge), "/api/novu/*");
        servlet.setLoadOnStartup(1);
        return servlet;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(Helpdesk.class, arguments);
    }
}
