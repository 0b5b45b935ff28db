// For API Gateway, in either format, or a function URL. Give the function a timeout longer than a turn.

import { Bridge } from "novu-agents";
import { helpdesk } from "../helpdesk/agent.mjs";

export const handler = new Bridge({ agents: [helpdesk] }).lambdaHandler;
