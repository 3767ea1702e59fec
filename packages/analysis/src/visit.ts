import { pipelined } from "#lsp-client/collections.ts";
import { RUNNING } from "#lsp-client/servers/pool.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Scope } from "./workspace.ts";

/** Does some work with each of any number of services, a few at a time. Results come in the services' order. */
export async function visitEach<Kind extends Service, Task, Result>(
  { workspace, call }: Scope,
  tasks: Iterable<[Kind, Task]>,
  work: (service: Kind, task: Task) => Promise<Result>,
): Promise<Result[]> {
  const queue = [...tasks].map(([service, task], index) => ({ service, task, index }));
  // Those that run go first, or they would be suspended to make room and then started again.
  const isCold = ({ service }: { service: Service }) => Number(service.state.pid === undefined);
  const results: Result[] = [];
  const visit = async ({ service, task, index }: (typeof queue)[number]) => {
    results[index] = await workspace.visit(service, call, () => work(service, task));
  };
  await pipelined(
    queue.sort((a, b) => isCold(a) - isCold(b)),
    visit,
    RUNNING.servers,
  );
  return results;
}
