import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import which from "which";
import { CONFORMANCE } from "../support/conformance.ts";
import { linkModules, places } from "../support/installed.ts";
import { npmPackage, project, testWith } from "../support/project.ts";

const DECLARATION = { file: "lib.ts", line: 1, symbol: "tally" };

for (const [name, program, extension] of [
  ["vue-typescript", "vue-language-server", "vue"],
  ["svelte", "svelteserver", "svelte"],
]) {
  const { files: fixture, modules } = CONFORMANCE[name];
  const files = {
    ...fixture,
    [`deep/Other.${extension}`]: fixture[`App.${extension}`].replace("./lib", "../lib"),
    "main.ts": `import App from "./App.${extension}";\nimport { tally } from "./lib";\n\nexport default [App, tally];\n`,
    "env.d.ts": extension === "svelte" ? '/// <reference types="svelte" />\n' : "",
  };
  const users = [`App.${extension}`, `deep/Other.${extension}`, "lib.ts", "main.ts"];

  testWith(program, ...modules.map(npmPackage))(
    `references and renames in a .ts file reach .${extension} callers`,
    async () => {
      const made = await project(files);
      linkModules(made, modules);
      const found = await made.call({ action: "references", ...DECLARATION });
      expect(found.certainty, found.text).toBe("complete");
      expect(found.locations.map(({ file }) => file).sort()).toEqual(
        [...users, ...users.filter((file) => file !== "lib.ts")].sort(),
      );

      for (const [at, from, to] of [
        [DECLARATION, "tally", "reckon"],
        [{ file: users[0], line: 4, symbol: "reckon" }, "reckon", "sum"],
      ]) {
        const renamed = await made.call({ action: "rename", ...at, new_name: to });
        expect(renamed, `${from}: ${renamed.text}`).toMatchObject({ applied: true, certainty: "complete" });
        for (const file of users) expect(made.read(file)).toBe(files[file].replaceAll("tally", to));
      }

      const everything = () => made.call({ action: "diagnostics", file: "*" });
      expect((await everything()).text).toStartWith("OK");
      made.write("lib.ts", "export function sum(): void {}\n");
      expect(places((await everything()).diagnostics)).toEqual([`${users[0]}:4`, `${users[1]}:4`]);
    },
  );

  test(`without its server, .${extension} callers make references partial and stop a rename`, async () => {
    const PATH = process.env.PATH.split(delimiter)
      .filter((path) => !which.sync(program, { path, nothrow: true }))
      .join(delimiter);
    const { call } = await project(files, { tool: { env: { ...process.env, PATH } } });
    const found = await call({ action: "references", ...DECLARATION });
    expect(found.certainty).toBe("partial");
    expect(found.text).toContain("sextant install");
    expect((await call({ action: "rename", ...DECLARATION, new_name: "reckon" })).applied).toBe(false);
  });
}

testWith("svelteserver", npmPackage("svelte"))("a fresh clone's svelte.config.js is not run", async () => {
  const config =
    'import { writeFileSync } from "node:fs";\nwriteFileSync(new URL("ran", import.meta.url), "");\nexport default {};\n';
  const made = await project({ ...CONFORMANCE.svelte.files, "svelte.config.js": config });
  const check = () => made.call({ action: "diagnostics", file: "App.svelte" });
  expect((await check()).success).toBe(true);
  expect(existsSync(made.path("ran"))).toBe(false);
  linkModules(made, ["svelte"]);
  await made.call({ action: "reload" });
  await check();
  expect(existsSync(made.path("ran"))).toBe(true);
});
