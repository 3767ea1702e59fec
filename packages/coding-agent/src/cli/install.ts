import { installServer } from "#lsp-client/config/install.ts";

export async function runInstall(server: string): Promise<number> {
  const path = await installServer(server, process.env, (command) => console.error(`Running ${command}`));
  console.log(`Installed ${server}: ${path}`);
  return 0;
}
