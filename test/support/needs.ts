// What a test needs beyond `npm ci`. Tests run as on a fresh machine, and each gets only what it names in `testWith`,
// so that one which forgets a need fails in CI too, where everything is installed.
import { onTestFinished, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import which from "which";

// Windows spells it `Path`, and a copy of the variables minds the case.
const machine = { ...process.env, PATH: process.env.PATH };

/** The folder that .ci/install-servers filled, if its variables are set. */
const installed = machine.SEXTANT_TEST_MODULES && join(machine.SEXTANT_TEST_MODULES, "../..");
const serverFolder = installed && join(installed, "bin");
const find = (program) => which.sync(program, { path: machine.PATH, nothrow: true });

/** The folders of the Go and Rust toolchains, unless they are the system's own. */
const toolchainFolders = ["go", "cargo"]
  .flatMap((program) => which.sync(program, { all: true, nothrow: true }) ?? [])
  .map((program) => dirname(program))
  .filter((folder) => !["sh", "git", "node"].some((program) => existsSync(join(folder, program))));

const ALSO_NEEDS = { gopls: ["go"], "rust-analyzer": ["cargo", "rust-src"] };

/** rustup puts these on PATH whether or not they are installed. */
const RUSTUP_PROXIES = ["cargo", "rustc", "rustfmt", "rust-analyzer"];

/** The need for an npm package that .ci/install-servers installs. */
export const npmPackage = (name) => `npm:${name}`;

/** For the preload. */
export function hideWhatIsInstalled() {
  const isHidden = (folder) => folder === serverFolder || toolchainFolders.includes(folder);
  process.env.PATH = machine.PATH.split(delimiter)
    .filter((folder) => !isHidden(folder))
    .join(delimiter);
  delete process.env.SEXTANT_TEST_MODULES;
  delete process.env.RUST_SRC_PATH;
}

const output = (program, ...args) =>
  spawnSync(find(program), args, { env: { ...machine, RUSTUP_AUTO_INSTALL: "0" }, encoding: "utf8" });

/** The standard library's sources as users have them. The installer's own copy is altered, for the benchmarks. */
function rustSources() {
  const sysroot = find("rustc") && output("rustc", "--print", "sysroot").stdout.trim();
  const shipped = [sysroot, "/usr"].map((root) => root && join(root, "lib/rustlib/src/rust/library"));
  return [...shipped, machine.RUST_SRC_PATH].find((folder) => folder && existsSync(join(folder, "core")));
}

function search(need) {
  if (need === "rust-src") return rustSources();
  if (need.startsWith("npm:")) {
    const folder = installed && join(machine.SEXTANT_TEST_MODULES, need.slice("npm:".length));
    return folder && existsSync(folder) ? folder : undefined;
  }
  const program = find(need);
  return program && (!RUSTUP_PROXIES.includes(need) || output(need, "--version").status === 0) ? program : undefined;
}

const places = new Map();

function locate(need) {
  if (!places.has(need)) places.set(need, search(need));
  return places.get(need);
}

let granted = [];

/** The folder of an npm package that the running test has named. */
export function installedPackage(name) {
  if (granted.includes(npmPackage(name))) return locate(npmPackage(name));
  throw new Error(`This test uses ${name}, so it must start with testWith(npmPackage("${name}")).`);
}

/** Lasts until the test ends. */
function grant(needs) {
  const { PATH } = process.env;
  const links = mkdtempSync(join(tmpdir(), "sextant-needs-"));
  const folders = new Set([links]);
  for (const place of needs.filter((need) => !isAbsolute(need)).map(locate)) {
    if (dirname(place) === serverFolder) symlinkSync(place, join(links, basename(place)));
    else if (toolchainFolders.includes(dirname(place))) folders.add(dirname(place));
  }
  granted = needs;
  process.env.PATH = [...folders, PATH].join(delimiter);
  if (needs.includes("rust-src")) process.env.RUST_SRC_PATH = locate("rust-src");
  onTestFinished(() => {
    granted = [];
    process.env.PATH = PATH;
    delete process.env.RUST_SRC_PATH;
    rmSync(links, { recursive: true });
  });
}

/** `test`, for one that needs these programs or packages: without them it is skipped by name, and fails in CI. */
export function testWith(...named) {
  if (named.length === 0) return test;
  const needs = [...new Set(named.flatMap((need) => [need, ...(ALSO_NEEDS[need] ?? [])]))];
  const missing = needs.filter((need) => !locate(need));
  const reason = `needs ${missing.join(", ")}`;
  if (missing.length > 0 && !process.env.CI) return (name, body) => test.skip(`${name} (${reason})`, body);
  return (name, body, timeout) => {
    const run = () => {
      if (missing.length > 0) throw new Error(reason);
      grant(needs);
      return body();
    };
    test(name, run, timeout);
  };
}
