import { dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import { ancestors } from "../files/paths.ts";
import { readSource } from "../files/text.ts";

/** The properties that .editorconfig files give a file, in lower case. Nearer files and later sections win. */
export function editorConfigOf(path: string): Record<string, string | undefined> {
  const properties = new Map<string, string>();
  for (const folder of ancestors(dirname(path))) {
    const name = relative(folder, path).replaceAll(sep, "/");
    const own = new Map<string, string>();
    let [section, isRoot] = ["preamble", false];
    for (const line of readSource(join(folder, ".editorconfig"))?.text.split("\n") ?? []) {
      const [, glob] = /^\s*\[(.+)\]\s*$/.exec(line) ?? [];
      const [, key, value = ""] = /^\s*([\w-]+)\s*=\s*(.*?)\s*$/.exec(line.toLowerCase()) ?? [];
      if (glob) section = matches(glob, name) ? "matching" : "other";
      else if (key === "root" && section === "preamble") isRoot = value === "true";
      else if (key && section === "matching") own.set(key, value);
    }
    for (const [key, value] of own) if (!properties.has(key)) properties.set(key, value);
    if (isRoot) break;
  }
  return Object.fromEntries([...properties].filter(([, value]) => value !== "unset"));
}

function matches(glob: string, name: string): boolean {
  const anchored = glob.includes("/") ? glob.replace(/^\//, "") : `**/${glob}`;
  // Here `**` crosses folders even inside a name, as in `lib/**.js`.
  const pattern = anchored.replace(/(^|\/)\*\*(?=[^/])/g, "$1**/*");
  return picomatch(pattern, { dot: true, nonegate: true, noextglob: true, posix: true })(name);
}
