import { serve } from "@novu/framework/remix";
import type { APIGatewayProxyHandler, APIGatewayProxyHandlerV2, LambdaFunctionURLHandler } from "aws-lambda";
import Fastify from "fastify";
import { Hono } from "hono";
import { Bridge } from "novu-agents";
import { pino } from "pino";
import winston from "winston";

const [app, workflows] = [Fastify(), serve({ workflows: [] })];
const bridge = new Bridge({ agents: [], fallback: (request) => workflows({ request }) });
for (const logger of [app.log, pino(), winston.createLogger()]) new Bridge({ agents: [], logger });

app.register(bridge.fastify, { prefix: "/api/novu" });
new Hono().mount("/api/novu", bridge.fetch);
bridge.lambdaHandler satisfies APIGatewayProxyHandler & APIGatewayProxyHandlerV2 & LambdaFunctionURLHandler;
