import { join } from "node:path";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";

const PROCESSES = 4;

/**
 * The fixes that gopls marks as safe are those of `gofmt -s`. gopls 0.20 offers them only once its delayed background
 * analysis has run, and never in a package with an error, so gofmt makes them. A file with nothing to simplify is
 * not formatted either.
 */
export async function simplified(server: Server, call: Call, texts: Overlay): Promise<Overlay> {
  const run = (command: string, args: string[], input = "") => call.wait(server.run(command, args, { input }), "gofmt");
  const { go = "go", gofmt: onPath } = server.launch.toolchain ?? {};
  const gofmt = onPath ?? join((await run(go, ["env", "GOROOT"])).stdout.trim(), "bin", "gofmt");
  const simplify = async ([path, text]: [string, string]): Promise<[string, string]> => {
    const { code, stdout } = await run(gofmt, ["-s"], text);
    if (code !== 0) call.gaps.add({ kind: "left as is", paths: [path], cause: "gofmt cannot parse it." });
    const isSimpler = code === 0 && stdout !== text && stdout !== (await run(gofmt, [], text)).stdout;
    return [path, isSimpler ? stdout : text];
  };
  const sources = [...texts].filter(([path]) => path.endsWith(".go"));
  return new Map(await pipelined(sources, simplify, PROCESSES));
}
