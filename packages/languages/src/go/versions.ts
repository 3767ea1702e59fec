import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";

const minorOf = (version: string) => Number(/\bgo1\.(\d+)/.exec(version)?.[1]);

/** gopls reads code with the type checker of the Go that built it, and analyses no package whose dependencies that rejects. */
export async function lagBehindGo(server: Server, client: Client): Promise<string | undefined> {
  const { stdout } = await server.run(server.launch.toolchain?.go ?? "go", ["env", "GOVERSION"]);
  // Its version is its build's record, which starts with that Go.
  const [built, used] = [minorOf(client.serverVersion ?? ""), minorOf(stdout)];
  if (!(built < used)) return undefined;
  return `gopls was built with Go 1.${built}, so under Go 1.${used} it may miss warnings of go vet. Run \`go install golang.org/x/tools/gopls@latest\`.`;
}
