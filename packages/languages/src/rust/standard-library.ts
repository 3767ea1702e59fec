import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { folderKey } from "#lsp-client/config/folders.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { scratchOf } from "./cargo-inputs.ts";

const STD_ROOT = "std/src/lib.rs";

/**
 * `HashMap` and `HashSet` wrap types of the crate hashbrown. While those are unknown, rust-analyzer cannot infer the
 * type of a key or a value, and misses their uses. Any type that holds its parameters can stand in for them.
 */
const HASHBROWN = `
extern crate self as hashbrown;
use self::{stand_ins as hash_map, stand_ins as hash_set};
mod stand_ins {
    pub struct Owned<A = (), B = (), C = (), D = (), E = ()>(A, B, C, D, E, ());
    pub struct Borrowed<'a, A = (), B = (), C = (), D = (), E = ()>(&'a Owned<A, B, C, D, E>);
    pub use self::{Owned as HashMap, Owned as HashSet, Owned as IntoIter};
    pub use self::{Borrowed as Iter, Borrowed as IterMut, Borrowed as Drain, Borrowed as ExtractIf};
    pub use self::{Borrowed as OccupiedEntry, Borrowed as VacantEntry};
    pub use self::{Borrowed as RustcOccupiedEntry, Borrowed as RustcVacantEntry};
}
`;

/**
 * The standard library in a form that needs no other crate, or undefined if its sources are not found. Without the
 * manifest of their workspace, rust-analyzer 1.96 does not ask cargo how the library's crates fit together.
 */
export async function selfContainedLibrary(server: Server): Promise<string | undefined> {
  const library = await findLibrary(server);
  if (!library) return undefined;
  const version = `${library} ${statSync(join(library, STD_ROOT)).ctimeMs}`;
  const result = join(scratchOf(server), `library-${folderKey(version)}`);
  if (existsSync(result)) return result;

  mkdirSync(scratchOf(server), { recursive: true });
  const staged = mkdtempSync(`${result}-`);
  mirror(library, staged, ["std", "src"]);
  rmSync(join(staged, "Cargo.toml"), { force: true });
  // The copy is read-only where the original is.
  chmodSync(join(staged, STD_ROOT), 0o644);
  appendFileSync(join(staged, STD_ROOT), HASHBROWN);
  try {
    renameSync(staged, result);
  } catch (error) {
    rmSync(staged, { recursive: true });
    // Another process may have been first.
    if (!existsSync(result)) throw error;
  }
  return result;
}

/** Copies a folder's files and links to its folders, but for those along `path`, which are mirrored in their turn. */
function mirror(from: string, to: string, path: string[]): void {
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    const stats = statSync(source, { throwIfNoEntry: false });
    if (name === path[0]) mirror(source, target, path.slice(1));
    else if (stats?.isDirectory()) symlinkSync(source, target, "junction");
    else if (stats) copyFileSync(source, target);
  }
}

/** Looks where rust-analyzer does, in its order, and then at the sources that were packaged with rust-analyzer. */
export async function findLibrary(server: Server): Promise<string | undefined> {
  const { initOptions, toolchain = {}, env } = server.launch;
  const configured = (initOptions?.cargo as { sysrootSrc?: unknown } | undefined)?.sysrootSrc;
  const { stdout } = await server.run(toolchain.rustc ?? "rustc", ["--print", "sysroot"]);
  const prefixes = [stdout.trim(), dirname(dirname(canonical(server.launch.command)))];
  const installed = prefixes.map((prefix) => join(prefix, "lib/rustlib/src/rust/library"));
  return [configured, env.RUST_SRC_PATH ?? toolchain.RUST_SRC_PATH, ...installed].find(
    (folder): folder is string => typeof folder === "string" && existsSync(join(folder, STD_ROOT)),
  );
}
