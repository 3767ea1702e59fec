import { expect, spyOn, test } from "bun:test";
import { renameSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { relative } from "node:path";
import { Disk } from "#lsp-client/files/disk.ts";
import { MANY_FILES, Scanner } from "#lsp-client/files/scanner.ts";
import { COARSEST_TICK_MS } from "#lsp-client/files/stamps.ts";
import { Client } from "#lsp-client/servers/client.ts";
import { folder, project } from "../support/project.ts";

const MANY = Object.fromEntries(Array.from({ length: MANY_FILES }, (_, n) => [`data/${n % 20}/${n}.txt`, "one"]));

test("a scan in threads finds every kind of change in folders that have long been still", async () => {
  const outside = folder({ "target.txt": "one" }, { git: false });
  const { root, path, write, remove, onClose } = folder({
    ...MANY,
    ".venv/pyvenv.cfg": "",
    ".venv/lib/python3/os.py": "",
  });
  symlinkSync(outside.path("target.txt"), path("data/9/link.txt"));
  // Until then, a folder is compared entry by entry whatever its digest.
  await Bun.sleep(COARSEST_TICK_MS + 50);
  const disk = new Disk(root, process.env);
  onClose(() => disk.close());
  disk.preferScanning();
  const seen = [];
  disk.subscribe((changes) => seen.push(...changes.map((change) => `${change.type} ${relative(root, change.path)}`)));
  for (const _ of ["indexes", "takes the digests", "compares them"]) await disk.sync();
  expect([disk.method, seen]).toEqual(["scanning", []]);

  const { atime, mtime } = statSync(path("data/0/0.txt"));
  write("data/0/0.txt", "two");
  utimesSync(path("data/0/0.txt"), atime, mtime);
  write("data/1/new/deep.txt", "");
  remove("data/2/2.txt");
  renameSync(path("data/3/3.txt"), path("data/4/3.txt"));
  rmSync(path("data/5/5.txt"));
  write("data/5/5.txt/inside.txt", "");
  outside.write("target.txt", "two");
  write(".venv/lib/python3/site-packages/six.py", "");
  // Now only the digests can tell.
  await Bun.sleep(COARSEST_TICK_MS + 50);
  await disk.sync();
  expect(seen.sort()).toEqual([
    "changed data/0/0.txt",
    "changed data/9/link.txt",
    "created .venv/lib/python3/site-packages",
    "created data/1/new",
    "created data/1/new/deep.txt",
    "created data/4/3.txt",
    "created data/5/5.txt",
    "created data/5/5.txt/inside.txt",
    "deleted data/2/2.txt",
    "deleted data/3/3.txt",
  ]);
});

test("a quick read of a large workspace takes one scan, and is still asked again if its own file changes", async () => {
  const files = { ...MANY, "tsconfig.json": "{}", "b.ts": "export {};\n", "a.ts": "export const a: number = 1;\n" };
  const { call, tool, write, onClose } = await project(files, { tool: { env: { ...process.env, SEXTANT_SCAN: "1" } } });
  const check = { action: "diagnostics", file: "*.ts" };
  expect((await call(check)).text).toStartWith("OK");
  expect((await call({ action: "status" })).text).toContain("found by scanning");
  // With the clock held, every call counts as quick on any machine.
  const [scans, clock] = [
    spyOn(Scanner.prototype, "scan"),
    spyOn(performance, "now").mockReturnValue(performance.now()),
  ];
  onClose(() => [scans, clock].map((spy) => spy.mockRestore()));
  expect((await call({ action: "hover", file: "a.ts", line: 1, symbol: "a" })).hover).toContain("number");
  expect(scans).toHaveBeenCalledTimes(1);

  for (const name of ["a.ts", "b.ts"]) write(name, "export const a: number = 2;\n");
  let edits = 0;
  const { details } = await tool.execute(check, undefined, (message) => {
    if (message.startsWith("Checking") && edits++ === 0) write("a.ts", "export const a: string = 2;\n");
  });
  expect([details.certainty, details.errorCount]).toEqual(["complete", 1]);
});

/** A large workspace that has been still for long enough to be asked during its scans. */
async function still(files) {
  const opened = await project({ ...MANY, ...files }, { tool: { env: { ...process.env, SEXTANT_SCAN: "1" } } });
  await Bun.sleep(COARSEST_TICK_MS + 50);
  for (const _ of ["indexes", "scans"]) await opened.call({ action: "status" });
  return opened;
}

test("the server is asked during a large scan, and asked again if that finds an edit or a new file", async () => {
  const { call, write, onClose } = await still({
    "tsconfig.json": "{}",
    "lib/b.ts": "export const b: number = 1;\n",
    "app/a.ts": 'import { b } from "../lib/b";\nexport const a = b;\n',
  });
  const hover = async () => (await call({ action: "hover", file: "app/a.ts", line: 2, symbol: "a" })).hover;
  for (const _ of ["starts the server", "finds it warm"]) expect(await hover()).toContain("number");

  // Each scan ends only once the server has answered, which would never be if the question waited for the scan.
  const [{ scan }, { request }] = [Scanner.prototype, Client.prototype];
  let answered = Promise.withResolvers();
  const spies = [
    spyOn(Scanner.prototype, "scan").mockImplementation(async function (...args) {
      await answered.promise;
      return scan.apply(this, args);
    }),
    spyOn(Client.prototype, "request").mockImplementation(function (...args) {
      return request.apply(this, args).finally(answered.resolve);
    }),
  ];
  onClose(() => spies.map((spy) => spy.mockRestore()));
  expect(await hover()).toContain("number");

  answered = Promise.withResolvers();
  write("lib/b.ts", 'export const b: string = "";\n');
  expect(await hover()).toContain("string");

  answered = Promise.withResolvers();
  write("data/3/c.ts", 'import { b } from "../../lib/b";\nexport const c = b;\n');
  expect((await call({ action: "references", file: "lib/b.ts", symbol: "b" })).text).toContain("c.ts");
});
