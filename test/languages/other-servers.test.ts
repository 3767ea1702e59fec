// What the adapters for PHP, Dart, Gleam, ty, pyrefly and Roslyn do beyond the conformance test.
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { checkFiles } from "#analysis/diagnostics/check.ts";
import { Workspace } from "#analysis/workspace.ts";
import { LANGUAGES } from "#languages/index.ts";
import { CATALOGUE } from "#lsp-client/config/catalogue.ts";
import { clone, MARKING_PROGRAM } from "../support/clone.ts";
import { CONFORMANCE } from "../support/conformance.ts";
import { places } from "../support/installed.ts";
import { folder, project, testWith } from "../support/project.ts";
import { scripted } from "../support/scripted-server.ts";

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
const check = (made, file) => made.call({ action: "diagnostics", file });

async function expectErrors(made, file, errorCount) {
  const answer = await check(made, file);
  expect(answer, answer.text).toMatchObject({ certainty: "complete", errorCount });
}

testWith("intelephense")(
  "PHP: more broken files than the server remembers, and a callee that comes and goes",
  async () => {
    const made = await project({
      "composer.json": "{}",
      ...many(60, (index) => [`f${index}.php`, "<?php\ntally();\n"]),
    });
    await expectErrors(made, "*.php", 60);
    made.write("lib.php", "<?php\nfunction tally(): void {}\n");
    await expectErrors(made, "f0.php", 0);
    made.remove("lib.php");
    await expectErrors(made, "f0.php", 1);
  },
);

for (const name of ["intelephense", "dartls", "gleam", "ty"]) {
  const { files, break: change } = CONFORMANCE[name];
  testWith(CATALOGUE.get(name).command)(
    `${name} checks a caller against a draft, and then forgets the draft`,
    async () => {
      const made = folder(files);
      const workspace = new Workspace(made.root, process.env, LANGUAGES);
      made.onClose(() => workspace.close());
      const run = (work) => workspace.run({ cwd: made.root, env: process.env, timeoutMs: 60_000 }, work);
      const caller = [made.path(change.at.split(":")[0])];
      const overlay = new Map([[made.path(change.write), change.text]]);
      const clean = { problems: [], unchecked: [] };
      expect(await run((scope) => checkFiles(scope, caller))).toEqual(clean);
      const { problems } = await run((scope) => checkFiles(scope, caller, { overlay }));
      expect(problems.map(({ message }) => message)).toEqual([expect.stringMatching(change.message)]);
      expect(await run((scope) => checkFiles(scope, caller))).toEqual(clean);
    },
  );
}

testWith("dart")("Dart: a file that is not analysed is not called clean, and new files count", async () => {
  const made = await project({
    ...CONFORMANCE.dartls.files,
    "analysis_options.yaml": "analyzer:\n  exclude: [lib/old.dart]\n",
    "lib/old.dart": "int broken = 'text';\n",
  });
  await expectErrors(made, "lib/main.dart", 0);
  const excluded = await check(made, "lib/old.dart");
  expect(excluded.certainty).not.toBe("complete");
  expect(excluded.text).toContain("analysis_options.yaml");
  made.write("lib/new.dart", "import 'lib.dart';\n\nfinal more = tally();\n");
  expect(places((await check(made, "*")).diagnostics)).toEqual(["lib/new.dart:3"]);
  made.remove("lib/lib.dart");
  await expectErrors(made, "lib/main.dart", 2);
});

testWith("gleam")("Gleam: a file that the compiler did not reach is not called clean", async () => {
  const made = await project({ ...CONFORMANCE.gleam.files, "notes/draft.gleam": "nonsense\n" });
  await expectErrors(made, "src/main.gleam", 0);
  expect((await check(made, "notes/draft.gleam")).text).toContain("only the src, test and dev folders");
  made.write("src/lib.gleam", 'pub fn tally(count: Int) -> Int { count + "" }\n');
  const unreached = await check(made, "src/main.gleam");
  expect(unreached.certainty).not.toBe("complete");
  expect(unreached.text).toContain("lib.gleam");
  made.write("gleam.toml", "name = 7\n");
  expect((await check(made, "src/main.gleam")).certainty).not.toBe("complete");
});

testWith("gleam")("Gleam: a read installs no dependencies, and a project without any needs no build", async () => {
  const sources = Object.entries(CONFORMANCE.gleam.files).filter(([name]) => name.includes("gleam"));
  await expectErrors(await project(Object.fromEntries(sources)), "src/main.gleam", 0);
  const made = await project({
    ...Object.fromEntries(sources),
    "gleam.toml": 'name = "count"\nversion = "1.0.0"\n[dependencies]\nother = { path = "other" }\n',
    "other/gleam.toml": 'name = "other"\nversion = "1.0.0"\n',
    "other/src/other.gleam": "pub const one = 1\n",
  });
  const before = readdirSync(made.root);
  expect((await check(made, "src/main.gleam")).text).toContain("Run `gleam build` first");
  expect(readdirSync(made.root)).toEqual(before);
  execFileSync("gleam", ["build", "--target", "javascript"], { cwd: made.root, env: process.env, stdio: "ignore" });
  await expectErrors(made, "src/main.gleam", 0);
});

for (const name of ["ty", "pyrefly"]) {
  testWith(name)(`${name}: no pull is lost among more files than stay open, and a new user is found`, async () => {
    const users = many(250, (index) => [`f${index}.py`, "from lib import tally\ntally()\n"]);
    const made = await project({ ...CONFORMANCE[name].files, ...users });
    await expectErrors(made, "*.py", 250);
    made.write("added.py", "from lib import tally\n");
    const { locations } = await made.call({ action: "references", file: "lib.py", line: 1, symbol: "tally" });
    expect(places(locations)).toContain("added.py:1");
  });
}

testWith("pyrefly")("pyrefly does not run an interpreter that a clone names", async () => {
  const made = await clone({
    ...CONFORMANCE.pyrefly.files,
    "pyproject.toml": '[tool.pyrefly]\npython-interpreter-path = "tools/python"\n',
    "tools/python": MARKING_PROGRAM,
  });
  const answer = await made.call({ action: "definition", file: "main.py", line: 3, symbol: "tally" });
  expect(answer.text).toContain("pyrefly was not started");
  expect(made.hasRun()).toBe(false);
});

test("Roslyn is told of the solution above the project, and waited for", async () => {
  const home = folder({}, { git: false });
  const program = home.path("roslyn-language-server.mjs");
  symlinkSync(join(import.meta.dir, "../support/scripted-server.mjs"), program);
  const server = { args: [program, "loads-when-told", home.root], rootMarkers: ["*.csproj"] };
  const files = { "All.sln": "", "app/App.csproj": "", "app/a.toy": "one\n", "app/b.toy": "one\n" };
  const p = await scripted("plain", files, { server });
  const { locations } = await p.call({ action: "references", file: "app/a.toy", line: 1, symbol: "one" });
  expect(places(locations)).toEqual(["app/a.toy:1", "app/b.toy:1"]);
  expect(home.read("log.jsonl")).toContain(p.uri("All.sln"));
});

testWith("R")("R: a search is partial while the server has not parsed a file", async () => {
  const made = await project({ ...CONFORMANCE["r-languageserver"].files, "R/more.R": "more <- tally(1\n" });
  const search = () => made.call({ action: "references", file: "R/lib.R", line: 1, symbol: "tally" });
  expect(await search()).toMatchObject({ certainty: "partial", text: expect.stringMatching(/^Partial: R\/more\.R/) });
  made.write("R/more.R", "more <- tally(1)\n");
  const { certainty, locations } = await search();
  expect([certainty, ...places(locations)]).toEqual(["complete", "R/lib.R:1", "R/main.R:1", "R/more.R:1"]);
});

for (const [program, file, text, more] of [
  ["vscode-json-language-server", "a.json", '{ "$schema": "URL", "size": "big" }'],
  ["yaml-language-server", "a.yaml", "# yaml-language-server: $schema=URL\nsize: big\n"],
  ["taplo", "a.toml", '#:schema URL\nsize = "big"\n'],
  [
    "tombi",
    "a.toml",
    '#:schema URL\n\nsize = "big"\n',
    { "lsp.json": '{ "tombi": {} }', "tombi.toml": "[schema.catalog]\npaths = []\n" },
  ],
]) {
  testWith(program)(`${program} fetches a schema only in a trusted workspace`, async () => {
    let fetches = 0;
    const schema = { type: "object", properties: { size: { type: "number" } } };
    // It answers late, so that a server which does not wait for it is caught.
    const fetch = () => ++fetches && Bun.sleep(300).then(() => Response.json(schema));
    const host = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
    // tombi asks for a host on loopback to be named.
    const env = { ...process.env, TOMBI_SCHEMA_TRUSTED_HOSTS: host.hostname };
    const made = await clone({ [file]: text.replace("URL", `${host.url}schema.json`), ...more }, { tool: { env } });
    made.onClose(() => host.stop(true));
    const offline = await check(made, file);
    expect([fetches, offline.certainty, offline.diagnostics], offline.text).toEqual([0, "complete", []]);
    expect(offline.text).toContain("sextant trust");
    made.trust();
    expect((await check(made, file)).text).toMatch(/number|float/i);
  });
}

testWith("tombi")("tombi finds an empty file clean", async () => {
  await expectErrors(await project({ "lsp.json": '{ "tombi": {} }', "a.toml": "" }), "a.toml", 0);
});
