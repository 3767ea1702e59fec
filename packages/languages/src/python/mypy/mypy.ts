import { basename, dirname, resolve } from "node:path";
import { ExecuteCommandRequest, type Position } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { documentOf, lineOf } from "#lsp-client/files/text.ts";
import { type Findings, mergeFindings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import { NO_FILE, type Overlay } from "#lsp-client/servers/parts.ts";
import type { Server, ServerParts } from "#lsp-client/servers/server.ts";
import { PYTHON_INPUTS, pythonChecker } from "../checks/checker.ts";
import { textOf } from "../environment/settings.ts";
import { launchMypy, MYPY_FILES, mypyConfigIn, mypyConfigOf } from "./launch.ts";

/** What server.py answers. */
interface Reply {
  messages: string[];
  /** Whether columns count bytes of UTF-8. The native parser of mypy 2.5 counts characters, and is off after others than ASCII. */
  countsBytes: boolean;
  /** Whether an error, as of syntax, stopped it before it checked any types. */
  isBlocked: boolean;
  /** The files whose errors it reports. */
  files: string[];
  /** The files that it was not given because their modules' names clash, as those of two `conftest.py` do. */
  passedOver: string[];
  imported: string[];
}

interface Verdict {
  problems: Problem[];
  files: Set<string>;
  passedOver: string[];
  blocker: Problem | undefined;
}

const MESSAGE = /^(.+?\.?\w*)(?::(\d+)(?::(\d+):(\d+):(\d+)|:(\d+))?)?: (error|note): (.*?)(?: {2}\[([\w-]+)\])?$/;
const SHOWN_LINES = 6;

function failure(output: string): SextantError {
  const lines = output.trim().split("\n").slice(-SHOWN_LINES);
  return new SextantError(
    "server",
    `mypy could not check the project:\n${lines.map((line) => `  ${line}`).join("\n")}`,
  );
}

/** A note explains the error before it. One that stands alone, as from `reveal_type`, is information. */
function problemsIn({ messages, countsBytes }: Reply, root: string, overlay: Overlay): Problem[] {
  const documents = new CachedByKey<ReturnType<typeof documentOf>>();
  const problems: Problem[] = [];
  for (const text of messages) {
    const [, file, line = "1", column, endLine = line, endColumn, onlyColumn, kind, message = "", code] =
      MESSAGE.exec(text) ?? [];
    if (!file) continue;
    const path = resolve(root, file);
    const document = () => documents.get(path, undefined, () => documentOf(overlay.get(path) ?? textOf(path)));
    const positionOf = (number: string, offset: number): Position => {
      const index = Math.max(0, Number(number) - 1);
      const character = countsBytes
        ? Buffer.from(lineOf(document(), index)).toString("utf8", 0, offset).length
        : offset;
      return { line: index, character: Math.max(0, character) };
    };
    const start = positionOf(line, Number(column ?? onlyColumn ?? 1) - 1);
    const range = { start, end: endColumn ? positionOf(endLine, Number(endColumn)) : start };
    const last = problems.at(-1);
    const isExplanation = kind === "note" && last?.path === path && last.range.start.line === start.line;
    if (isExplanation && !message.startsWith("Revealed")) continue;
    if (kind === "error") problems.push({ path, range, severity: "error", message, code, source: "mypy" });
    else
      problems.push({
        path,
        range,
        severity: message.startsWith("Revealed") ? "info" : "hint",
        message,
        code,
        source: "mypy",
      });
  }
  return problems;
}

/** mypy's daemon for one project. It checks all of the project each time, and redoes only what a change affects. */
class Daemon {
  /** The project's files that plugins have run. */
  imported = new Set<string>();
  readonly #server: Server;
  readonly #candidates = new Cached<string[]>();
  #sent: string[] | undefined;
  #layout = 0;

  constructor(server: Server) {
    this.#server = server;
  }

  async verdict(call: Call, overlay: Overlay = new Map()): Promise<Verdict> {
    const server = this.#server;
    const client = await server.client(call);
    call.progress("Checking with mypy");
    const candidates = this.#candidates.get(server.files, () => this.#ownFiles());
    const isNew = candidates !== this.#sent;
    if (isNew) this.#layout++;
    const question = {
      version: server.changedAt,
      layout: [this.#layout, server.layoutChangedAt],
      overlay: [...overlay]
        .filter(([path]) => server.handles(path))
        .map(([path, text]) => [path, text === NO_FILE ? null : text]),
      ...(isNew && { candidates }),
    };
    const reply: Reply | { failure: string } = await client.request(call, ExecuteCommandRequest.type, {
      command: "check",
      arguments: [question],
    });
    if ("failure" in reply) throw failure(reply.failure);
    this.#sent = candidates;
    this.imported = new Set(reply.imported);
    const problems = problemsIn(reply, server.root, overlay);
    const blocker = reply.isBlocked ? problems.find(({ severity }) => severity === "error") : undefined;
    // A plugin that cannot be loaded is blamed on the configuration file.
    if (reply.isBlocked && !(blocker && server.handles(blocker.path))) throw failure(reply.messages.join("\n"));
    const files = new Set([...reply.files, ...problems.map(({ path }) => path)]);
    return { problems, blocker, files, passedOver: reply.passedOver.filter((path) => !files.has(path)) };
  }

  /** The files to take where the configuration names none. A folder with its own configuration is another project. */
  #ownFiles(): string[] {
    const { root, files, disk } = this.#server;
    const isProject = new CachedByKey<boolean>();
    const isNested = (folder: string) =>
      folder !== root && isProject.get(folder, undefined, () => !!mypyConfigIn(folder));
    return files.filter(
      (path) =>
        /\.pyi?$/.test(path) &&
        isInside(root, path) &&
        !disk.isIgnored(path) &&
        ![...ancestors(dirname(path), root)].some(isNested),
    );
  }
}

function findingsFor(paths: string[], { problems, files, blocker }: Verdict): Findings {
  const wanted = new Set(paths);
  const hidden = blocker ? paths.filter((path) => path !== blocker.path && files.has(path)) : [];
  const place = blocker && `${blocker.path}:${blocker.range.start.line + 1}`;
  return mergeFindings([
    { problems: problems.filter(({ path }) => wanted.has(path)), unchecked: [] },
    notChecked(hidden, "hidden", `mypy checks nothing until the error at ${place} is fixed: ${blocker?.message}`),
    notChecked(
      paths.filter((path) => !files.has(path)),
      "excluded",
      "The project's mypy configuration leaves it out.",
    ),
  ]);
}

function attach(server: Server, code: CodeIndex): ServerParts {
  const daemon = new Daemon(server);
  const checker = pythonChecker(
    server,
    code,
    {
      check: async (call, paths, { overlay }) => findingsFor(paths, await daemon.verdict(call, overlay)),
      checksEverything: true,
      drafts: "new and removed files",
      hidesCode: ({ code }) => code === "syntax",
    },
    {
      readsLikePython: true,
      namesItsPackages: true,
      unresolved: ["import", "import-not-found", "import-untyped"],
      following: /^(untyped-decorator|no-any-return|no-any-unimported|unused-ignore|misc)$/,
    },
  );
  return {
    checker,
    projects: {
      async files(call, routed) {
        const { files, problems, passedOver } = await daemon.verdict(call);
        // It follows imports into generated code, which git may ignore.
        const listed = new Set(server.files);
        const isUnlisted = ({ path }: Problem) => !listed.has(path) && isInside(server.root, path);
        const paths = routed.filter((path) => files.has(path));
        return { paths, problems: async () => problems.filter(isUnlisted), passedOver };
      },
    },
    effectOf({ path, type }) {
      const isNewlyTyped = basename(path) === "py.typed" && type !== "changed";
      return isNewlyTyped || daemon.imported.has(path) ? "restart" : undefined;
    },
  };
}

export function mypy(code: CodeIndex): ServerAdapter {
  return {
    programs: ["mypy"],
    isCheckerOnly: true,
    isSetUp: (request) => !!mypyConfigOf(request),
    launch: launchMypy,
    inputs: { ...PYTHON_INPUTS, manifests: MYPY_FILES },
    attach: (server) => attach(server, code),
  };
}
