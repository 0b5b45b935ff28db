import "reflect-metadata";
import { Injectable, Module, type OnModuleDestroy } from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
import { agent, Bridge } from "novu-agents";

@Injectable()
class Orders {
  statusOf(order: string): string {
    return `Order ${order} is two days late.`;
  }
}

@Injectable()
class Agents implements OnModuleDestroy {
  readonly bridge: Bridge;

  constructor(orders: Orders) {
    const helpdesk = agent("helpdesk", { onMessage: (ctx) => orders.statusOf(ctx.message.text) });
    this.bridge = new Bridge({ agents: [helpdesk] });
  }

  async onModuleDestroy(): Promise<void> {
    await this.bridge.close();
  }
}

@Module({ providers: [Orders, Agents] })
class AppModule {}

const app = await NestFactory.create(AppModule);
// Nest adds its body parsers in `listen`, so the bridge comes before them.
app.use("/api/novu", app.get(Agents).bridge.nodeHandler);
app.enableShutdownHooks();
await app.listen(process.env.PORT ?? 4000, process.env.HOST ?? "127.0.0.1");
console.log(`Listening on port ${app.getHttpServer().address().port}`);
