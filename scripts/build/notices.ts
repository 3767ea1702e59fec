import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** The licence texts of the packages that these bundled files come from. */
export function notices(inputs: string[]): string {
  const folders = inputs.flatMap(
    (input) => resolve(input).match(/^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/)?.[0] ?? [],
  );
  const sections = [...new Set(folders)].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
    if (texts.length === 0) throw new Error(`${name} is bundled but has no licence file.`);
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  return ["These libraries are bundled in this folder.", ...sections.sort()].join(`\n\n${"-".repeat(80)}\n\n`);
}
