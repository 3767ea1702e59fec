// Each compiler's own list of `[importer, imported]` in a folder. `depth` is how many steps of the graph one may take.
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import ts from "typescript5";
import { run } from "../run.ts";

const find = (root, pattern) =>
  glob.sync(pattern, { cwd: root, absolute: true, ignore: ["**/node_modules"], followSymbolicLinks: false });

export function typescript(root) {
  const edges = [];
  for (const config of find(root, "**/tsconfig.json")) {
    const parsed = ts.getParsedCommandLineOfConfigFile(config, {}, ts.sys);
    const options = { ...parsed.options, noLib: true };
    // As in the servers, a referenced project is read from its sources.
    const host = { ...ts.createCompilerHost(options), useSourceOfProjectReferenceRedirect: () => true };
    const { fileNames: rootNames, projectReferences } = parsed;
    const program = ts.createProgram({ rootNames, options, projectReferences, host });
    // These reasons are what --explainFiles prints.
    for (const [path, reasons] of program.getFileIncludeReasons()) {
      const imported = program.getSourceFileByPath(path).fileName;
      for (const { file } of reasons) if (file) edges.push([program.getSourceFileByPath(file).fileName, imported]);
    }
  }
  return { edges, depth: 1 };
}

export async function python(root, { searchPath = ["."] } = {}) {
  const script = join(import.meta.dir, "python-imports.py");
  const { stdout } = await run("python3", [script, root, ...searchPath.map((folder) => resolve(root, folder))]);
  return { edges: JSON.parse(stdout), depth: 1 };
}

/** Go lists imports by package, so one step leads to the importing file and another to the rest of its package. */
export async function go(root) {
  const edges = [];
  for (const manifest of find(root, "**/go.mod")) {
    const env = { ...process.env, GOFLAGS: "-buildvcs=false", GOPROXY: "off" };
    const { stdout } = await run("go", ["list", "-e", "-deps", "-json", "./..."], { cwd: dirname(manifest), env });
    const packages = JSON.parse(`[${stdout.replaceAll("\n}\n{", "},{")}]`).filter(({ Dir }) => Dir?.startsWith(root));
    const filesOf = (one, field) => (one?.[field] ?? []).map((name) => join(one.Dir, name));
    for (const one of packages) {
      for (const kind of ["", "Test", "XTest"]) {
        const used = packages.filter((other) => other === one || one[`${kind}Imports`]?.includes(other.ImportPath));
        const imported = used.flatMap((other) => filesOf(other, "GoFiles"));
        for (const file of filesOf(one, `${kind}GoFiles`)) edges.push(...imported.map((target) => [file, target]));
      }
    }
  }
  return { edges, depth: 2 };
}

/** The files after the colon of a make rule. */
function prerequisites(rule, folder) {
  const names = rule.replaceAll("\\\n", " ").split("\n")[0].split(": ")[1];
  return names.match(/(\\ |\S)+/g).map((name) => resolve(folder, name.replaceAll("\\ ", " ")));
}

export async function c(root, { flags = [] } = {}) {
  const edges = [];
  for (const source of find(root, "**/*.{c,cpp}")) {
    const { stdout } = await run("gcc", ["-MM", "-MG", ...flags, source], { cwd: root });
    edges.push(...prerequisites(stdout, root).map((header) => [source, header]));
  }
  return { edges: edges.filter(([, header]) => fs.existsSync(header)) };
}

/** rustc compiles a target whole: each file of its dep-info depends on the others, and on the libraries it links. */
export async function rust(root, { scratch }) {
  const cargo = (...args) =>
    run("cargo", [...args, "--offline"], { cwd: root, env: { ...process.env, CARGO_TARGET_DIR: scratch } });
  const { stdout } = await cargo("check", "--workspace", "--message-format=json");
  const { resolve: graph } = JSON.parse((await cargo("metadata", "--format-version=1")).stdout);
  const targets = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ reason, filenames }) => reason === "compiler-artifact" && filenames[0].endsWith(".rmeta"))
    .map(({ package_id: id, target, filenames }) => {
      const depInfo = filenames[0].replace(/lib([^/]*)\.rmeta$/, "$1.d");
      return { id, target, files: prerequisites(fs.readFileSync(depInfo, "utf8"), root) };
    });
  const edges = targets.flatMap((one) => {
    const linked = [one.id, ...graph.nodes.find(({ id }) => id === one.id).dependencies];
    const used = targets.filter(
      (other) => other === one || (linked.includes(other.id) && other.target.kind.includes("lib")),
    );
    return used.flatMap(({ files }) => files.flatMap((file) => one.files.map((own) => [own, file])));
  });
  return { edges: edges.filter((edge) => edge.every((file) => file.endsWith(".rs"))) };
}

/** A class file also names types that its source only gets from other classes, so any number of steps may be needed. */
export async function java(root, { scratch }) {
  const sources = find(root, "**/*.java");
  await run("javac", ["-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", scratch, ...sources]);
  const { stdout: classes } = await run("javap", ["-p", ...find(scratch, "**/*.class")]);
  const sourceOf = new Map();
  for (const [, file, name] of classes.matchAll(/Compiled from "(.*)"\n.*?(?:class|interface) ([\w.$-]+)/g)) {
    const named = sources.filter((path) => path.endsWith(`/${file}`));
    const inPackage = `/${[...name.split(".").slice(0, -1), file].join("/")}`;
    sourceOf.set(name, named.find((path) => path.endsWith(inPackage)) ?? named[0]);
  }
  const { stdout } = await run("jdeps", ["-verbose:class", "-filter:none", scratch]);
  const edges = Array.from(stdout.matchAll(/^\s+(\S+)\s+-> (\S+)/gm), ([, from, to]) => [
    sourceOf.get(from),
    sourceOf.get(to),
  ]);
  return { edges: edges.filter(([from, to]) => from && to) };
}
