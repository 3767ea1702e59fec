import { expect, test } from "bun:test";
import { ACTIONS } from "#coding-agent/actions.ts";
import { built, cliProject, descendantsOf, eventually, living, run } from "../support/cli.ts";
import { AT_TOTAL, SHOP } from "../support/example.ts";
import { testWith } from "../support/project.ts";

const ESCAPE = "\x1b[";

test("the exit code tells clean, broken, failed and partial apart", async () => {
  const { sextant } = cliProject(SHOP);
  const clean = await sextant(["diagnostics", "src/cart.ts"]);
  expect(clean).toMatchObject({ code: 0, stdout: expect.stringMatching(/^OK/), stderr: "" });
  const broken = await sextant(["diagnostics", "src"]);
  expect(broken).toMatchObject({ code: 1, stdout: expect.stringContaining("2322"), stderr: "" });
  expect(broken.stdout).not.toContain(ESCAPE);
  const failed = await sextant(["hover", "src/crat.ts", "--line", "1"]);
  expect(failed).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("src/crat.ts") });

  const excluding = cliProject({ "pyrightconfig.json": '{ "ignore": ["b.py"] }', "a.py": "", "b.py": "" });
  const partial = await excluding.sextant(["diagnostics", "*.py"]);
  expect(partial).toMatchObject({ code: 3, stdout: expect.stringMatching(/^Partial:/) });
});

test("a rename is previewed, refused when read-only, applied and undone", async () => {
  const { sextant, json, read } = cliProject(SHOP);
  const rename = ["rename", ...AT_TOTAL, "--new-name", "subtotal"];
  const preview = await sextant([...rename, "--no-apply", "--read-only"]);
  expect(preview).toMatchObject({ code: 0, stdout: expect.stringContaining("+  return subtotal(items) + shipping;") });
  const refused = await sextant([...rename, "--read-only", "--force"]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/read-only/) });
  expect(read("src/checkout.ts")).toBe(SHOP["src/checkout.ts"]);

  expect(await json(rename)).toMatchObject({ action: "rename", applied: true });
  expect(read("src/checkout.ts")).toContain("subtotal(items)");
  expect((await sextant(["undo"])).code).toBe(0);
  expect(read("src/checkout.ts")).toBe(SHOP["src/checkout.ts"]);
});

test("--force, --payload and --timeout reach the tool", async () => {
  const { json, path } = cliProject(SHOP);
  const payload = JSON.stringify({ textDocument: { uri: Bun.pathToFileURL(path("src/cart.ts")).href } });
  const raw = ["request", "src/checkout.ts", "--query", "textDocument/documentSymbol", "--timeout", "60"];
  expect((await json([...raw, "--payload", payload])).text).toContain("quantity");
  const colliding = ["rename", ...AT_TOTAL, "--new-name", "amountDue"];
  expect(await json(colliding)).toMatchObject({ certainty: "failed" });
  expect(await json([...colliding, "--force"])).toMatchObject({ applied: true });
});

test("help names every action, and each has examples", async () => {
  const { sextant } = cliProject();
  const help = await sextant(["--help"]);
  expect(help.code).toBe(0);
  for (const { name: action } of ACTIONS) expect(help.stdout).toContain(`\n  ${action} `);
  expect((await sextant(["rename", "--help"])).stdout).toMatch(/--new-name[\s\S]*Examples:\n {2}sextant rename /);
});

test("wrong usage exits 2 and says what is wrong, except in a hook", async () => {
  const { sextant } = cliProject();
  for (const [args, cause] of [
    [[], "Usage:"],
    [["refrences"], "Did you mean references?"],
    [["hover", "a.ts", "--line", "twelve"], "must be a number"],
    [["hover", "a.ts", "--lines", "1"], "Did you mean --line?"],
    [["diagnostics", "a.ts", "b.ts"], "quote"],
  ]) {
    expect(await sextant(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  }
  expect((await sextant(["hook", "claude", "--no-such-option"])).code).toBe(0);
});

test("a current folder that was deleted is named as the cause", async () => {
  const { root } = cliProject();
  const script = 'mkdir gone && cd gone && rmdir ../gone && node "$0" status';
  const result = await run("sh", ["-c", script, built()], { cwd: root });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("current folder no longer exists") });
});

// `scriptreplay` shows that `script` is util-linux's. That of macOS takes other options.
testWith("script", "scriptreplay")("a terminal gets colour and a progress line, and NO_COLOR is honoured", async () => {
  const { root } = cliProject(SHOP);
  const env = { ...process.env, TERM: "xterm-256color", CI: undefined, NO_COLOR: undefined, CLI: built() };
  const command = ["-qec", 'node "$CLI" diagnostics src', "/dev/null"];
  const onTerminal = async (more) => (await run("script", command, { cwd: root, env: { ...env, ...more } })).stdout;
  const shown = await onTerminal();
  expect(shown).toContain(`${ESCAPE}31merror${ESCAPE}0m`);
  expect(shown.split(`\r${ESCAPE}2K`).length).toBeGreaterThan(2);
  expect(await onTerminal({ NO_COLOR: "1" })).not.toContain(`${ESCAPE}31m`);
});

test("Ctrl-C cancels an in-process call and leaves no server", async () => {
  const { sextant } = cliProject({ "pyproject.toml": "", "a.py": "x: int = ''\n" });
  const call = sextant(["diagnostics", "a.py", "--no-daemon"]);
  await eventually(() => descendantsOf(call.child.pid).length > 0);
  const servers = descendantsOf(call.child.pid);
  call.child.kill("SIGINT");
  expect(await call).toMatchObject({ code: 2, stderr: expect.stringMatching(/cancelled/i) });
  await eventually(() => living(servers).length === 0);
});

test("a reader that leaves early causes no error", async () => {
  const call = cliProject(SHOP).sextant(["references", ...AT_TOTAL]);
  call.child.stdout.destroy();
  expect(await call).toMatchObject({ code: 0, stderr: "" });
});
