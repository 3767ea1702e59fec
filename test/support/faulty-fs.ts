// Stands in for node:fs in a bundle of the edit code, and makes the Nth call that writes go wrong.
import fs from "node:fs";

export * from "node:fs";

/**
 * `error` fails that one call. `full` writes half of it, and from then on nothing can grow.
 * `kill` dies before it, and `tear` in the middle of it.
 */
export const fault = { kind: undefined, at: 0, calls: 0 };

function failure(code) {
  return Object.assign(new Error(`${code}: injected`), { code });
}

function faulty(name, { writes = () => true, grows = () => false, half = () => {} } = {}) {
  return (...args) => {
    if (!fault.kind || !writes(...args)) return fs[name](...args);
    if (++fault.calls === fault.at) {
      if (fault.kind === "tear" || fault.kind === "full") half(...args);
      if (fault.kind === "tear" || fault.kind === "kill") process.kill(process.pid, "SIGKILL");
      throw failure(fault.kind === "full" ? "ENOSPC" : "EIO");
    }
    if (fault.kind === "full" && fault.calls > fault.at && grows(...args)) throw failure("ENOSPC");
    return fs[name](...args);
  };
}

export const writeFileSync = faulty("writeFileSync", {
  grows: (file, bytes) => bytes.length > (typeof file === "number" ? fs.fstatSync(file).size : 0),
  half: (file, bytes, options) => fs.writeFileSync(file, bytes.slice(0, bytes.length >> 1), options),
});
export const mkdirSync = faulty("mkdirSync", { writes: (path) => !fs.existsSync(path), grows: () => true });
export const openSync = faulty("openSync");
export const writeSync = faulty("writeSync");
export const ftruncateSync = faulty("ftruncateSync");
export const fdatasyncSync = faulty("fdatasyncSync");
export const renameSync = faulty("renameSync");
export const unlinkSync = faulty("unlinkSync");
export const rmdirSync = faulty("rmdirSync");
export const symlinkSync = faulty("symlinkSync");
export const chmodSync = faulty("chmodSync");
export const rmSync = faulty("rmSync", { writes: (path) => !path.includes("locks") });
