import { expect } from "bun:test";
import { CATALOGUE } from "#lsp-client/config/catalogue.ts";
import { CONFORMANCE } from "../support/conformance.ts";
import { linkModules, places } from "../support/installed.ts";
import { npmPackage, project, testWith } from "../support/project.ts";

const fileOf = (place) => place.split(":")[0];
const asOther = (text) => text.replace(/Main|App|Page/g, "Other").replace(/main|total/g, (word) => `other_${word}`);

/** The fixture with one more user of the symbol, which no call names. It is a copy, unless the fixture has its own. */
function withUnopenedUser(fixture) {
  const user = fixture.use && fileOf(fixture.use);
  if (!fixture.references || user === fileOf(fixture.declaration)) return fixture;
  const others = fixture.references.filter((place) => fileOf(place) === user).map(asOther);
  const files = { [asOther(user)]: asOther(fixture.files[user]), ...fixture.files, ...fixture.otherUser };
  return { ...fixture, files, references: [...fixture.references, ...others].sort() };
}

for (const [name, given] of Object.entries(CONFORMANCE)) {
  const fixture = withUnopenedUser(given);
  const { needs = [CATALOGUE.get(name).command], symbol = "tally", references, renames = references } = fixture;

  testWith(...needs, ...(fixture.modules ?? []).map(npmPackage))(`${name} conforms`, async () => {
    const made = await project({}, fixture.layout);
    for (const [path, text] of Object.entries(fixture.files)) {
      made.write(path, typeof text === "function" ? text(made.root) : text);
    }
    if (fixture.modules) linkModules(made, fixture.modules);
    // An answer that waits out its deadline is partial, so this also holds each call to a signal.
    const complete = async (params) => {
      const result = await made.call(params);
      expect(result.certainty, result.text).toBe("complete");
      return result;
    };
    const at = { file: fileOf(fixture.use ?? ""), line: Number(fixture.use?.split(":")[1]), symbol };
    const found = async (action) => places((await complete({ action, ...at })).locations).sort();

    // References come first: a cold server is the one that leaves some out.
    if (references) expect(await found("references")).toEqual(references.toSorted());
    if (fixture.declaration) expect(await found("definition")).toEqual([fixture.declaration]);

    // An open file is asked about once its first push is past, which some servers never repeat unprompted.
    if (fixture.use) await made.call({ action: "symbols", file: at.file });

    const { write, text, at: place, message } = fixture.break;
    const problems = async () => (await complete({ action: "diagnostics", file: fileOf(place) })).diagnostics;
    const reported = async () => places((await problems()).filter((problem) => message.test(problem.message)));
    expect(await problems()).toEqual([]);
    made.write(write, text);
    expect(await reported()).toEqual([place]);
    if (fixture.recreates) {
      made.remove(write);
      expect(await problems()).not.toEqual([]);
    }
    made.write(write, fixture.files[write]);
    expect(await problems()).toEqual([]);

    // The same with the callee open, whose text then comes from Sextant and not from the disk.
    if (write !== fileOf(place)) {
      await complete({ action: "diagnostics", file: write });
      made.write(write, text);
      expect(await reported()).toEqual([place]);
      made.write(write, fixture.files[write]);
      expect(await problems()).toEqual([]);
    }

    if (renames) {
      const renamed = await made.call({ action: "rename", ...at, new_name: symbol.replace("tally", "reckon") });
      expect(renamed.applied, renamed.text).toBe(true);
      for (const file of renames.map(fileOf)) {
        expect(made.read(file)).toBe(fixture.files[file].replaceAll("tally", "reckon"));
      }
      expect(await problems()).toEqual([]);
      for (const file of renames.map(fileOf)) made.write(file, fixture.files[file]);
    }

    const { servers } = await made.call({ action: "status" });
    const { group } = CATALOGUE.get(name);
    const isRival = (other) => other === name || (group && CATALOGUE.get(other).group === group);
    expect(servers.map((server) => server.name).filter(isRival)).toEqual([name]);

    if (fixture.slowToStart) return;
    // A cold server's first verdict is the one that is falsely clean.
    made.write(write, text);
    await made.call({ action: "reload" });
    expect(await reported()).toEqual([place]);
  });
}
