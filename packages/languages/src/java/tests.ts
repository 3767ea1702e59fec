import { basename, join } from "node:path";
import type { Reading, TestRules } from "#analysis/impact/rules.ts";
import { fitsCommand, folderWith } from "#analysis/impact/test-paths.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";

const BUILD_FILES = ["pom.xml", "build.gradle", "build.gradle.kts"];

export function javaTests({ root }: Reading): TestRules {
  return {
    processWords: "ProcessBuilder getRuntime selenium playwright",
    clientWords: "HttpClient HttpURLConnection OkHttpClient RestAssured",
    isProgram: (_, text) => text.includes("void main"),
    isTestFile: (path) =>
      matchesAny("Test*.java *Test.java *Tests.java *TestCase.java", basename(path)) &&
      !partsBelow(root, path).includes("main"),
    commands: (chosen) =>
      [...groupBy(chosen, ({ path }) => folderWith(root, path, BUILD_FILES))].flatMap(([folder, own]) => {
        if (!folder) return [];
        const classes = own.map(({ path }) => basename(path, ".java"));
        const isMaven = statIfExists(join(folder, "pom.xml"));
        const filter = isMaven ? [`-Dtest=${classes.join()}`] : classes.flatMap((name) => ["--tests", name]);
        return { folder, words: [isMaven ? "mvn" : "gradle", "test", ...(fitsCommand(filter) ? filter : [])] };
      }),
  };
}
