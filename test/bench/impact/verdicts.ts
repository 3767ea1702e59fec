import { hash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { CACHE } from "../projects.ts";
import { patchOf } from "../refactorings/judge.ts";

const VERDICTS = join(CACHE, "impact-verdicts");

/** What `judge` says of the copy as it is now. That does not depend on Sextant, so it is kept between runs. */
export async function verdictOn(copy, question, judge) {
  const file = join(
    VERDICTS,
    hash("sha256", JSON.stringify([question, copy.git("rev-parse", "HEAD^{tree}"), patchOf(copy)])),
  );
  if (!fs.existsSync(file)) {
    const verdict = await judge();
    fs.mkdirSync(VERDICTS, { recursive: true });
    fs.writeFileSync(file, JSON.stringify({ verdict }));
  }
  return JSON.parse(fs.readFileSync(file, "utf8")).verdict;
}
