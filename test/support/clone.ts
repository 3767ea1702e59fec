import { chmodSync, existsSync } from "node:fs";
import { reviewTrust } from "#lsp-client/config/trust.ts";
import { folder, project } from "./project.ts";

/**
 * A project with these files committed, as a fresh clone has them. `MARKER` in a text stands for a path outside the
 * project, at which its code leaves a file to show that it ran. A text that starts with `#!` is executable.
 */
export async function clone(files, options) {
  const marker = folder({}, { git: false }).path("ran");
  const made = await project({}, options);
  const put = (more) => {
    for (const [name, text] of Object.entries(more)) {
      made.write(name, text.replaceAll("MARKER", marker).replaceAll("ROOT", made.root));
      if (text.startsWith("#!")) chmodSync(made.path(name), 0o755);
    }
  };
  const commit = (more) => {
    put(more);
    made.git("add", "-f", "--", ...Object.keys(more));
    made.git("commit", "-qm", "Step");
  };
  commit(files);
  return {
    ...made,
    put,
    commit,
    hasRun: () => existsSync(marker),
    trust: () => reviewTrust(made.root, process.env).grant(),
    changes: () => made.git("status", "--porcelain", "--ignored"),
  };
}

export const MARKING_SCRIPT = 'require("node:fs").writeFileSync("MARKER", "");\n';
export const MARKING_PROGRAM = '#!/bin/sh\ntouch "MARKER"\nexec "$@"\n';
