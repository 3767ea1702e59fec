import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { CATALOGUE } from "#lsp-client/config/catalogue.ts";
import { handlesFile, languageIdOf } from "#lsp-client/config/file-types.ts";
import { loadConfig } from "#lsp-client/config/load.ts";
import { findProjectRoot, findWorkspaceRoot, matchesMarker } from "#lsp-client/config/roots.ts";
import { folder } from "../support/project.ts";

/** Loads `files`, of which those under user/sextant are the user's. */
function load(files) {
  const made = folder(files, { git: false });
  const config = loadConfig(made.root, { ...process.env, XDG_CONFIG_HOME: made.path("user") });
  const enabled = config.servers.filter((server) => !server.disabled);
  return {
    ...config,
    root: made.root,
    server: (name) => config.servers.find((server) => server.name === name),
    serving: (path) => enabled.filter((s) => !s.isLinter && handlesFile(s, path)).map((server) => server.name),
    messages: config.notices.map(({ message }) => message.replace(`${made.root}/`, "")),
  };
}

const user = (content) => load({ "user/sextant/lsp.json": JSON.stringify(content) });

describe("the defaults", () => {
  test("hold at least 55 servers, each with an id for every file type and a way to install it", () => {
    const { servers } = load({});
    expect(servers.length).toBeGreaterThanOrEqual(55);
    for (const { name, fileTypes, languageId, installHint } of servers) {
      if (typeof languageId !== "string") expect(Object.keys(languageId), name).toEqual(fileTypes);
      expect(installHint, name).toMatch(/^\S+ \S/);
    }
  });

  test("are valid as a user's file", () => {
    const entries = [...CATALOGUE].map(([name, { language, homepage, install, runs, ...fields }]) => [name, fields]);
    expect(user(Object.fromEntries(entries)).messages).toEqual([]);
  });

  test("put the servers of one file type in one group", () => {
    const { servers, serving, server } = load({});
    // Vue's two servers share the work on a component.
    for (const type of servers.flatMap((each) => each.fileTypes).filter((type) => type !== ".vue")) {
      const rivals = serving(type.startsWith(".") ? `a${type}` : type);
      expect(new Set(rivals.map((name) => server(name).group ?? name)).size, type).toBeLessThanOrEqual(1);
    }
  });

  test.each([
    ["a.mts", "typescript-native", "typescript"],
    ["a.d.cts", "typescript-native", "typescript"],
    ["A.TSX", "typescript-native", "typescriptreact"],
    ["deploy/Dockerfile", "dockerls", "dockerfile"],
    ["Gemfile", "ruby-lsp", "ruby"],
    ["tsconfig.json", "vscode-json-language-server", "jsonc"],
    ["package.json", "vscode-json-language-server", "json"],
  ])("route %s to %s as %s", (path, name, id) => {
    const { serving, server } = load({});
    expect(serving(path)).toContain(name);
    expect(languageIdOf(server(name), path)).toBe(id);
  });

  test("route nothing by a part of a name", () => {
    expect(["ats", "NotDockerfile", "a.ts/b", "a.tsv"].flatMap(load({}).serving)).toEqual([]);
  });
});

describe("layers", () => {
  test("the project's root wins over .omp, which wins over the user, key by key", () => {
    const { server, idleTimeoutMs, messages } = load({
      "user/sextant/lsp.yml":
        "idleTimeoutMs: 1\ngopls: { args: [-v], fileTypes: [.a], rootMarkers: [a], languageId: a }",
      ".omp/.lsp.json": '{ "idleTimeoutMs": 2, "gopls": { "fileTypes": [".b"], "rootMarkers": ["b"] } }',
      "lsp.yaml": "servers:\n  gopls:\n    fileTypes: [.c]",
    });
    expect(messages).toEqual([]);
    expect(idleTimeoutMs).toBe(2);
    expect(server("gopls")).toMatchObject({ command: "gopls", args: ["-v"], rootMarkers: ["b"], fileTypes: [".c"] });
  });

  test("settings merge with the default's, and leave the next load alone", () => {
    const changed = user({ yamlls: { settings: { yaml: { validate: false } } } }).server("yamlls");
    expect(changed.settings.yaml).toMatchObject({ validate: false, format: { enable: true } });
    expect(changed.customCommand).toBe(false);
    expect(load({}).server("yamlls").settings.yaml.validate).toBe(true);
  });

  test("naming a server puts it before its rivals, with no need of trust", () => {
    expect(load({}).serving("a.py")[0]).toBe("basedpyright");
    expect(load({ "lsp.json": '{ "ty": {} }' }).serving("a.py")[0]).toBe("ty");
  });

  test("tuning TypeScript's server leaves Deno's projects to Deno", () => {
    expect(user({ "typescript-native": { args: [] } }).serving("a.ts")[0]).toBe("denols");
  });

  test("a new server takes its own file types from the defaults, and a new linter takes none", () => {
    const { serving, server } = user({
      mine: { command: "mine", fileTypes: ["*.py"] },
      lint: { command: "lint", fileTypes: ["go"], isLinter: true },
    });
    expect(serving("a.py")).toEqual(["mine"]);
    expect(serving("a.pyi")[0]).toBe("basedpyright");
    expect(serving("a.go")).toEqual(["gopls"]);
    expect(handlesFile(server("lint"), "a.go")).toBe(true);
    expect(languageIdOf(server("mine"), "a.py")).toBe("python");
  });

  test("a new server that needs a marker becomes the first rival", () => {
    const { serving, server } = user({
      mine: { command: "mine", fileTypes: [".go"], rootMarkers: ["BUILD"], requiresMarker: true },
    });
    expect(serving("a.go")).toEqual(["mine", "gopls"]);
    expect([server("mine").group, server("gopls").group]).toEqual(["mine", "mine"]);
  });

  test("oh-my-pi's file loads as it is", () => {
    const { server, messages, idleTimeoutMs } = user({
      idleTimeoutMs: 0,
      servers: {
        "rust-analyzer": { capabilities: { flycheck: true }, workspaceReadyTimings: { pollMs: 9 }, warmupTimeoutMs: 9 },
        bashls: { disabled: true },
      },
    });
    expect(messages).toEqual([]);
    expect(server("bashls").disabled).toBe(true);
    expect(idleTimeoutMs).toBe(2 ** 31 - 1);
  });

  test("Claude Code's file loads as it is, and a known program keeps its default entry", () => {
    const { server, serving, messages, root } = user({
      go: { command: "gopls", args: ["serve"], extensionToLanguage: { ".go": "go" }, transport: "stdio" },
      zed: {
        command: `\${CLAUDE_PLUGIN_ROOT}/zed`,
        extensionToLanguage: { ".zed": "zedlang" },
        initializationOptions: { a: 1 },
        maxRestarts: 3,
      },
    });
    expect(messages).toEqual([]);
    expect(serving("a.go")).toEqual(["gopls"]);
    expect(server("gopls").args).toEqual(["serve"]);
    expect(server("zed")).toMatchObject({ command: `${root}/user/sextant/zed`, initOptions: { a: 1 } });
    expect(languageIdOf(server("zed"), "a.zed")).toBe("zedlang");
  });
});

describe("validation", () => {
  test.each([
    ["lsp.json", '\uFEFF// why\r\n{\r\n  "gopls": { "disabled": true, }, /* and */\r\n}\r\n'],
    ["lsp.yaml", "\uFEFF# why\r\ngopls:\r\n  disabled: true\r\n"],
    [".lsp.json", Buffer.from('\uFEFF{ "gopls": { "disabled": true } }', "utf16le")],
  ])("%s loads as an editor saved it", (name, content) => {
    const { server, messages } = load({ [name]: content });
    expect(messages).toEqual([]);
    expect(server("gopls").disabled).toBe(true);
  });

  test.each([
    ["lsp.json", '{\n  "gopls": {}\n  "ruff": {}\n}', "lsp.json:3: invalid JSON (comma expected)"],
    ["lsp.yaml", "gopls: {}\ngopls: {}\n", "lsp.yaml:2: invalid YAML (Map keys must be unique)"],
    ["lsp.json", "[]", "lsp.json:1: lsp.json must hold a map"],
    [
      "lsp.json",
      '{\n"gopls": {\n"disabeld": true}}',
      'lsp.json:3: unknown key "disabeld" was ignored. Did you mean "disabled"?',
    ],
    ["lsp.yml", "servers:\n  gopls:\n    args: -v\n", 'lsp.yml:3: "args" must be a list of strings'],
    ["lsp.yml", "gopls:\n  env: { A: 1 }\n", 'lsp.yml:2: "env" must be a map of strings'],
    ["lsp.yml", "gopls:\n  transport: socket\n", 'lsp.yml:2: "transport" must be "stdio"'],
    [
      "lsp.yml",
      "\nidleTimeout: 5\n",
      'lsp.yml:2: unknown key "idleTimeout" was ignored. Did you mean "idleTimeoutMs"?',
    ],
    ["lsp.yml", "gopls: false\n", 'lsp.yml:1: "gopls" must be a map'],
    ["lsp.yml", "servers: []\n", 'lsp.yml:1: "servers" must be a map'],
    ["lsp.yml", "gopsl:\n  disabled: true\n", 'no "command", so it was ignored. Did you mean "gopls"?'],
    ["lsp.json/inner", "", "lsp.json: it is not a regular file"],
    ["lsp.json", " ".repeat(2 ** 20 + 1), "over the limit of 1 MB"],
  ])("a fault in %s is reported (%#)", (name, content, message) => {
    const { messages, serving } = load({ [name]: content });
    expect(messages).toEqual([expect.stringContaining(message)]);
    expect(serving("a.go")).toEqual(["gopls"]);
  });

  test("a bad key affects its own server alone, and the rest of the entry applies", () => {
    const { notices, server } = user({ gopls: { arg: [], rootMarkers: ["x"] } });
    expect(notices.map((notice) => notice.servers)).toEqual([["gopls"]]);
    expect(server("gopls").rootMarkers).toEqual(["x"]);
  });

  test("no content makes loading throw or gives a server without a command", () => {
    const made = folder({}, { git: false });
    const keys = fc.constantFrom("servers", "gopls", "command", "args", "fileTypes", "settings", "env", "__proto__");
    const value = fc.anything({ key: fc.oneof(keys, fc.string()), maxDepth: 4 });
    const property = fc.property(fc.oneof(value.map(JSON.stringify), fc.string()), (text) => {
      for (const name of ["lsp.json", "sextant/lsp.yaml"]) made.write(name, text ?? "");
      const { servers } = loadConfig(made.root, { ...process.env, XDG_CONFIG_HOME: made.root });
      return servers.every((server) => server.command.length > 0 && Array.isArray(server.args));
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

describe("roots", () => {
  test("the workspace is the nearest worktree, by its real path", () => {
    const { root, path } = folder({ "a/b/package.json": "{}", "nested/.git": "gitdir: elsewhere", "nested/c/d": "" });
    symlinkSync(path("a"), path("link"));
    expect(findWorkspaceRoot(path("link/b"), process.env)).toBe(root);
    expect(findWorkspaceRoot(path("nested/c"), process.env)).toBe(path("nested"));
  });

  test("without git it is the outermost project, never the home folder", () => {
    const { root, path } = folder({
      "package.json": "{}",
      "work/go.mod": "",
      "work/web/package.json": "",
      "loose/a": "",
    });
    const env = { HOME: root };
    expect(findWorkspaceRoot(path("work/web"), env)).toBe(path("work"));
    expect(findWorkspaceRoot(path("loose"), env)).toBe(path("loose"));
  });

  test("a project's root is the nearest marker inside the workspace", () => {
    const { root, path } = folder({ "go.mod": "", "w [1]/x.cabal": "", "w [1]/p/build/db.json": "" });
    mkdirSync(path("w [1]/p/src"));
    const find = (markers, top = root) => findProjectRoot(path("w [1]/p/src"), markers, top);
    expect(find(["go.mod", "*.cabal"])).toBe(path("w [1]"));
    expect(find(["build/db.json"])).toBe(path("w [1]/p"));
    expect(find(["."])).toBe(root);
    expect(find(["go.mod"], path("w [1]"))).toBeUndefined();
  });

  test("only * is special in a marker", () => {
    const names = ["a.config.js", "a.config.", "a.config", "aXconfig.js", "[x]", "x"];
    expect(names.filter((name) => matchesMarker(["*.config.*", "[x]"], name))).toEqual([
      "a.config.js",
      "a.config.",
      "[x]",
    ]);
  });
});
