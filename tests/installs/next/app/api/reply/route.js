import { Client } from "novu-agents";

export async function POST(request) {
  return Response.json(await new Client().sendReply("helpdesk", await request.json()));
}
