// Runs a bundle of this folder. Compiling them is much of a call's cost, so the build stores V8's bytecode beside
// each. Any other runtime or version finds none, or rejects it, and compiles the source as usual.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

const runtime = `${process.versions.bun ?? process.versions.v8}-${process.platform}-${process.arch}`;
const bytecodeOf = (name) => join(__dirname, `${name}.${runtime}.bin`);
const loaded = new Map();

function compile(name, cachedData) {
  const filename = join(__dirname, `${name}.js`);
  const source = `(function (module, exports, require, loadBundle, moduleUrl) {${readFileSync(filename, "utf8")}\n})`;
  return new Script(source, { filename, cachedData });
}

function load(name) {
  if (!loaded.has(name)) {
    const module = { exports: {} };
    const bytecode = existsSync(bytecodeOf(name)) ? readFileSync(bytecodeOf(name)) : undefined;
    // To the code in a bundle, its file is the one of that name in dist/.
    const url = pathToFileURL(join(__dirname, "..", `${name}.js`)).href;
    compile(name, bytecode).runInThisContext()(module, module.exports, require, load, url);
    loaded.set(name, module.exports);
  }
  return loaded.get(name);
}

function storeBytecode(name) {
  const { setFlagsFromString } = require("node:v8");
  setFlagsFromString("--no-lazy");
  const script = compile(name);
  // V8 accepts bytecode only under the flags that were set when it was stored.
  setFlagsFromString("--lazy");
  writeFileSync(bytecodeOf(name), script.createCachedData());
}

module.exports = load;
if (require.main === module) for (const name of process.argv.slice(2)) storeBytecode(name);
