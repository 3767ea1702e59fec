// Runs a host against a model that makes the scripted tool calls in order, then says "Done.".
// Usage: bun scripted-model.ts <port> <calls as JSON> <command...>. Prints what the model was sent.

const events = (...list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const chunks = (...list) => list.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("");

function anthropic(id, call) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = call
    ? [
        { type: "tool_use", id, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  return events(
    { type: "message_start", message: { id, type: "message", role: "assistant", model: "m", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  );
}

function responses(id, call) {
  let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  if (call) {
    const { name, namespace, input } = call;
    item =
      typeof input === "string"
        ? { type: "custom_tool_call", call_id: id, name, input }
        : { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) };
  }
  return events(
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  );
}

function gemini(_id, call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Done." };
  return chunks({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] });
}

function chat(id, call) {
  const called = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = call ? { tool_calls: [{ index: 0, id, type: "function", function: called }] } : { content: "Done." };
  return `${chunks(
    { id, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    { id, choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }] },
  )}data: [DONE]\n\n`;
}

const PROTOCOLS = {
  "/messages": anthropic,
  "/responses": responses,
  ":streamGenerateContent": gemini,
  "/chat/completions": chat,
};

const [port, script, ...command] = process.argv.slice(2);
const calls = JSON.parse(script);
const requests = [];

Bun.serve({
  hostname: "127.0.0.1",
  port: Number(port),
  async fetch(request) {
    const { pathname } = new URL(request.url);
    const reply = Object.entries(PROTOCOLS).find(([ending]) => pathname.endsWith(ending))?.[1];
    if (!reply) return new Response("{}", { status: 404 });
    const body = await request.json();
    // A request without tools is a side errand, such as naming the conversation.
    const call = body.tools?.length ? calls[requests.push(body) - 1] : undefined;
    return new Response(reply(`call_${requests.length}`, call), { headers: { "content-type": "text/event-stream" } });
  },
});

const host = Bun.spawn(command, { stdin: "ignore", stdout: 2, stderr: 2 });
const code = await host.exited;
await Bun.write(Bun.stdout, JSON.stringify({ code, requests }));
process.exit(0);
