import { commandLineLinter, reportOf } from "./command-line.ts";

interface Violation {
  file: string | null;
  line: number | null;
  character: number | null;
  reason: string;
  rule_id: string;
  severity: "Warning" | "Error";
}

export const swiftlint = commandLineLinter({
  program: "swiftlint",
  args: ["lint", "--quiet", "--no-cache", "--force-exclude", "--reporter", "json"],
  read(finished) {
    // It counts it a failure when the configuration excludes every file that it was given.
    if (finished.stderr.includes("No lintable files found")) return [];
    return reportOf<Violation[]>(finished)?.map(({ file, line, character, reason, rule_id, severity }) => {
      const start = { line, column: character };
      const level = severity === "Error" ? "error" : "warning";
      return { path: file ?? "", start, end: start, severity: level, message: reason, code: rule_id };
    });
  },
});
