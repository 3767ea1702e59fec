import { dirname } from "node:path";
import type { Reading, TestRules } from "#analysis/impact/rules.ts";
import { argumentFor, fitsCommand, folderWith, MOST_NAMED } from "#analysis/impact/test-paths.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { groupBy } from "#lsp-client/collections.ts";

export function goTests({ root, code }: Reading): TestRules {
  const isTestFile = (path: string) => path.endsWith("_test.go") && !partsBelow(root, path).includes("testdata");
  return {
    processWords: "os/exec os.StartProcess testscript gexec icmd",
    clientWords: "net/http net.Dial grpc",
    isProgram: (path) => code.outline(path)?.namespace?.at(-1) === "main",
    isTestFile,
    testName({ file, declaration: { name, kind } }) {
      const isTest = kind === "function" && name !== "TestMain" && matchesAny("Test* Example* Fuzz* Benchmark*", name);
      return isTest && isTestFile(file.path) ? name : undefined;
    },
    commands: (chosen) =>
      [...groupBy(chosen, ({ path }) => folderWith(root, path, ["go.mod"]) ?? root)].map(([folder, own]) => {
        const packages = [...new Set(own.map(({ path }) => argumentFor(folder, dirname(path))))].map((name) =>
          name.startsWith(".") ? name : `./${name}`,
        );
        const names = own.every(({ names }) => names) ? [...new Set(own.flatMap(({ names = [] }) => names))] : [];
        const filter = names.length > 0 && names.length <= MOST_NAMED ? ["-run", `^(${names.join("|")})$`] : [];
        return { folder, words: ["go", "test", ...(fitsCommand(packages) ? packages : ["./..."]), ...filter] };
      }),
  };
}
