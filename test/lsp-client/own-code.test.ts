import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { CATALOGUE } from "#lsp-client/config/catalogue.ts";
import { OwnCode } from "#lsp-client/config/own-code.ts";
import { cliProject } from "../support/cli.ts";
import { clone } from "../support/clone.ts";
import { folder } from "../support/project.ts";

const MIX = CATALOGUE.get("elixirls").runs;
const BUILT = { "_build/dev/lib/shop/ebin/shop.app": "" };

const withheldIn = (root, project = root) => new OwnCode(root, process.env, () => []).withheldBy(MIX, project);

test("a clone's code is withheld until the user builds it or trusts it", async () => {
  const [built, trusted] = [await clone({ "mix.exs": "" }), await clone({ "mix.exs": "" })];
  expect(withheldIn(built.root)).toMatch(/mix\.exs.*mix deps\.get.*sextant trust/);
  built.put(BUILT);
  expect(withheldIn(built.root)).toBeUndefined();
  expect(withheldIn(trusted.root)).toBeString();
  trusted.trust();
  expect(withheldIn(trusted.root)).toBeUndefined();
});

const SHIPPED = {
  "a tracked build": (made) => made.commit(BUILT),
  "a tracked link to someone's build": (made) => {
    symlinkSync(folder(BUILT, { git: false }).path("_build"), made.path("_build"));
    made.git("add", ".");
  },
  "a submodule that holds a build": (made) => {
    const other = folder({ "dev/lib/shop/shop.app": "" });
    other.git("add", ".");
    other.git("commit", "-qm", "Start");
    made.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", other.root, "_build");
  },
  "empty folders": (made) => mkdirSync(made.path("_build/dev/lib/shop"), { recursive: true }),
  "files that a checkout has not listed yet": (made) => made.put({ ".git/index.lock": "", ...BUILT }),
  "a build beside a damaged index": (made) => made.put({ ...BUILT, ".git/index": "damaged" }),
  "another toolchain's installation": (made) => made.put({ "node_modules/a/index.js": "" }),
};

test.each(Object.keys(SHIPPED))("this is no evidence of a build: %s", async (name) => {
  const made = await clone({ "mix.exs": "" });
  SHIPPED[name](made);
  expect(withheldIn(made.root)).toContain("sextant trust");
});

test("a build is noticed once git lets go of its index", async () => {
  const made = await clone({ "mix.exs": "" });
  made.put({ ".git/index.lock": "", ...BUILT });
  const ownCode = new OwnCode(made.root, process.env, () => [made.path("mix.exs")]);
  expect([!!ownCode.withheldBy(MIX, made.root), ownCode.isOutdated()]).toEqual([true, false]);
  made.remove(".git/index.lock");
  expect(ownCode.isOutdated()).toBe(true);
});

test("a build of the outer repository does not count for a clone inside it", async () => {
  const made = await clone({ "mix.exs": "" });
  made.put({ ...BUILT, "other/mix.exs": "" });
  made.git("init", "-q", "other");
  made.git("-C", "other", "add", ".");
  expect(withheldIn(made.root, made.path("other"))).toContain("other/mix.exs");
});

test("a worktree counts as its repository does", async () => {
  const made = await clone({ "mix.exs": "" });
  const tree = folder({}, { git: false }).path("tree");
  made.git("worktree", "add", "-q", tree);
  const ownCode = new OwnCode(tree, process.env, () => [`${tree}/mix.exs`]);
  expect(ownCode.withheldBy(MIX, tree)).toBeString();
  expect(ownCode.isOutdated()).toBe(false);
  made.put(BUILT);
  expect(ownCode.isOutdated()).toBe(true);
  expect(withheldIn(tree)).toBeUndefined();
});

test.each([true, false])("a project of which git tracks nothing is the user's own (repository: %p)", (git) => {
  expect(withheldIn(folder({ "mix.exs": "" }, { git }).root)).toBeUndefined();
});

/** A clone, and in place of a server's program one that only shows that it was started. */
async function withProgram(server, files) {
  const made = await clone(files);
  made.put({ [`.git/bin/${CATALOGUE.get(server).command}`]: '#!/bin/sh\ntouch "MARKER"\n' });
  const path = process.env.PATH;
  process.env.PATH = `${made.path(".git/bin")}${delimiter}${path}`;
  made.onClose(() => {
    process.env.PATH = path;
  });
  return made;
}

const INSTALLED = { "node_modules/a/index.js": "" };

/** A server, a file that it takes, a clone with code that it would run, and what a build leaves. */
const GATED = [
  ["denols", "a.ts", { "deno.json": '{ "lint": { "plugins": ["./a.ts"] } }' }, INSTALLED],
  ["prismals", "a.prisma", { "prisma.config.ts": "" }, INSTALLED],
  ["eslint", "a.js", { "eslint.config.mjs": "" }, { "node_modules/eslint/package.json": "{}" }],
  ["ols", "a.odin", { "ols.json": '{ "odin_command": "./run" }' }, undefined],
  ["omnisharp", "A.cs", { "a.sln": "" }, { "bin/Debug/a.dll": "" }],
  ["solargraph", "a.rb", { ".solargraph.yml": "" }, { "Gemfile.lock": "" }],
  ["rubocop", "a.rb", { ".rubocop.yml": "require: ./a.rb" }, { ".bundle/config": "" }],
  ["phpactor", "a.php", { ".phpactor.json": "{}" }, { "vendor/autoload.php": "" }],
  ["ocamllsp", "a.ml", { "dune-project": "" }, { "_build/default/a.cmo": "" }],
  ["expert", "a.ex", { "mix.exs": "" }, { "deps/a/mix.exs": "" }],
  ["elp", "a.erl", { "rebar.config": "" }, { "_build/default/lib/a/a.app": "" }],
  ["erlangls", "a.erl", {}, { "_build/default/lib/a/a.app": "" }],
  ["clojure-lsp", "a.clj", { "project.clj": "" }, { "target/a.jar": "" }],
  ["nixd", "a.nix", { ".nixd.json": "{}" }, { result: "" }],
  ["nil", "a.nix", { "flake.nix": "" }, { result: "" }],
  ["terraformls", "a.tf", { "plugins/terraform-provider-a": "" }, { ".terraform/providers/a/a": "" }],
  ["texlab", "a.tex", { ".latexmkrc": "" }, { "a.fdb_latexmk": "" }],
  ["intellij-server", "A.kt", { "pom.xml": "" }, { "target/a.jar": "" }],
  ["roslyn", "A.cs", { "a.csproj": "" }, { "obj/project.assets.json": "" }],
  ["r-languageserver", "a.R", { ".Rprofile": "" }, { "renv/library/a/a": "" }],
  ["elixirls", "a.ex", { "mix.exs": "" }, BUILT],
  ["ruby-lsp", "a.rb", { Gemfile: "" }, { ".bundle/config": "" }],
  ["ruby-lsp", "a.rb", { "lib/ruby_lsp/shop/addon.rb": "" }, { "vendor/bundle/ruby/a": "" }],
  ["kotlin-lsp", "A.kt", { "app/build.gradle.kts": "" }, { "app/build/classes/A.class": "" }],
  ["metals", "A.scala", { "build.sbt": "" }, { "target/scala-3.3.1/classes/A.class": "" }],
  ["csharp-ls", "A.cs", { "a.csproj": "" }, { "obj/project.assets.json": "" }],
  ["sourcekit-lsp", "a.swift", { "Package.swift": "" }, { ".build/debug/a": "" }],
  ["hls", "A.hs", {}, { "dist-newstyle/build/a": "" }],
  ["zls", "a.zig", { "build.zig": "" }, { "zig-out/bin/a": "" }],
  [
    "dartls",
    "a.dart",
    { "analysis_options.yaml": "analyzer: { plugins: [a] }" },
    { ".dart_tool/package_config.json": "" },
  ],
  ["graphql", "a.graphql", { "graphql.config.js": "" }, INSTALLED],
  ["tailwindcss", "a.html", { "tailwind.config.js": "" }, INSTALLED],
  // The project's file can choose a server and move its root, and neither lifts the rule.
  ["pylsp", "a.py", { "lsp.json": '{ "pylsp": {} }' }, { ".venv/pyvenv.cfg": "" }],
  [
    "zls",
    "a/a.zig",
    { "a/build.zig": "", "lsp.json": '{ "zls": { "rootMarkers": [], "runs": {} } }' },
    { "a/zig-out/a": "" },
  ],
];

test("each rule of the catalogue has a row here", () => {
  const ruled = [...CATALOGUE].flatMap(([name, { runs }]) => (runs ? name : []));
  expect(new Set(GATED.map(([server]) => server))).toEqual(new Set(ruled));
});

test.each(GATED)(
  "%s is not started for %s until the project is built or trusted (%#)",
  async (server, file, files, built) => {
    const made = await withProgram(server, { [file]: "", ...files });
    const check = () => made.call({ action: "diagnostics", file });
    expect((await check()).text).toMatch(new RegExp(`${server} was not started.*sextant trust`));
    expect(made.hasRun()).toBe(false);
    if (built) made.put(built);
    else made.trust();
    await check();
    expect(made.hasRun()).toBe(true);
  },
);

test("a server starts in a clone that has no code for it to run", async () => {
  const made = await withProgram("dartls", { "a.dart": "", "analysis_options.yaml": "analyzer: { plugins: [] }" });
  await made.call({ action: "diagnostics", file: "a.dart" });
  expect(made.hasRun()).toBe(true);
});

test("`sextant trust` shows the project's code before any call, and allows it until it is revoked", async () => {
  const made = cliProject({ "mix.exs": "", "web/prettier.config.js": "" });
  made.git("add", ".");
  expect(await made.sextant(["trust"])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("  mix.exs\n  web/prettier.config.js\n"),
  });
  expect(withheldIn(made.root)).toBeString();
  await made.sextant(["trust", "--yes"]);
  expect(withheldIn(made.root)).toBeUndefined();
  await made.sextant(["trust", "--revoke"]);
  expect(withheldIn(made.root)).toBeString();
});
