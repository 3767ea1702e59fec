import { expect } from "bun:test";
import { CATALOGUE } from "#lsp-client/config/catalogue.ts";
import { CONFORMANCE } from "../support/conformance.ts";
import { linkModules, places } from "../support/installed.ts";
import { npmPackage, project, testWith } from "../support/project.ts";

const fileOf = (place) => place.split(":")[0];

for (const [name, fixture] of Object.entries(CONFORMANCE)) {
  const { needs = [CATALOGUE.get(name).command], symbol = "tally", references, renames = references } = fixture;

  testWith(...needs, ...(fixture.modules ?? []).map(npmPackage))(`${name} conforms`, async () => {
    const made = await project({}, fixture.layout);
    for (const [path, text] of Object.entries(fixture.files)) {
      made.write(path, typeof text === "function" ? text(made.root) : text);
    }
    if (fixture.modules) linkModules(made, fixture.modules);
    const complete = async (params) => {
      const result = await made.call(params);
      expect(result.certainty, result.text).toBe("complete");
      return result;
    };
    const at = { file: fileOf(fixture.use ?? ""), line: Number(fixture.use?.split(":")[1]), symbol };

    // References come first: a cold server is the one that leaves some out.
    if (references) expect(places((await complete({ action: "references", ...at })).locations)).toEqual(references);
    if (fixture.declaration) {
      expect(places((await complete({ action: "definition", ...at })).locations)).toEqual([fixture.declaration]);
    }

    // An open file is asked about once its first push is past, which some servers never repeat unprompted.
    if (fixture.use) await made.call({ action: "request", query: "textDocument/documentSymbol", file: at.file });

    const { write, text, at: place, message } = fixture.break;
    const problems = async () => (await complete({ action: "diagnostics", file: fileOf(place) })).diagnostics;
    expect(await problems()).toEqual([]);
    made.write(write, text);
    const reported = (await problems()).filter((problem) => message.test(problem.message));
    expect(places(reported)).toEqual([place]);
    if (fixture.recreates) {
      made.remove(write);
      expect(await problems()).not.toEqual([]);
    }
    made.write(write, fixture.files[write]);
    expect(await problems()).toEqual([]);

    if (renames) {
      const renamed = await made.call({ action: "rename", ...at, new_name: symbol.replace("tally", "reckon") });
      expect(renamed.applied, renamed.text).toBe(true);
      for (const file of renames.map(fileOf)) {
        expect(made.read(file)).toBe(fixture.files[file].replaceAll("tally", "reckon"));
      }
      expect(await problems()).toEqual([]);
    }

    const { servers } = await made.call({ action: "status" });
    const { group } = CATALOGUE.get(name);
    const isRival = (other) => other === name || (group && CATALOGUE.get(other).group === group);
    expect(servers.map((server) => server.name).filter(isRival)).toEqual([name]);
  });
}
