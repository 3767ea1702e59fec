import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { codeOf, messageOf } from "#lsp-client/errors.ts";
import { version } from "../../../../package.json";
import { type NormalArguments, normalArguments } from "../loose/arguments.ts";
import { actionNamed } from "../loose/spelling.ts";
import { ACTION_MANIFEST, parameters } from "../manifest.ts";
import { runCall } from "./call.ts";
import { examplesOf, OPTIONS, OVERVIEW } from "./help.ts";

const FAILED = 2;
const READ_ONLY = ["--read-only", "refuse whatever writes"] as const;
const NO_DAEMON = ["--no-daemon", "run the servers in this process (also SEXTANT_DAEMON=0)"] as const;
const END_OF_TURN = ["--end-of-turn", "report once, at the end of the agent's turn"] as const;

function toNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

async function exitWith(code: Promise<number>): Promise<void> {
  process.exitCode = await code;
}

/** Every option is accepted, so that the tool can say what is wrong with it. The help shows those that apply. */
function addParameters(command: Command, takes: readonly string[]): void {
  for (const name of Object.keys(OPTIONS) as (keyof typeof OPTIONS)[]) {
    for (const [flags, help] of Object.entries(OPTIONS[name])) {
      const option = new Option(flags, help).hideHelp(![...takes, "page", "timeout", "cwd"].includes(name));
      const isNumber = ["integer", "number"].includes(parameters.properties[name].type);
      command.addOption(isNumber ? option.argParser(toNumber) : option);
    }
  }
}

function addActions(
  program: Command,
  actions: readonly (typeof ACTION_MANIFEST)[number][],
  given: NormalArguments,
): void {
  program.commandsGroup("Actions:");
  for (const { name: action, summary, examples, takes } of actions) {
    const command = program.command(action).description(summary);
    command.argument("[file]", "a path, relative to the current folder");
    if (!given.words.includes(action)) continue;
    addParameters(command, takes);
    command
      .addOption(new Option("--file <path>").hideHelp())
      .addOption(new Option("--character <n>").hideHelp())
      .option("--json", "print the whole result as JSON")
      .option(...READ_ONLY)
      .option(...NO_DAEMON)
      .addHelpText("after", examplesOf(action, examples))
      .showHelpAfterError(`For example: sextant ${action} ${examples[0] ?? ""}`.trimEnd())
      .allowExcessArguments()
      .action((path, { file = path, ...flags }) => {
        if (command.args.length > 1 || file !== (path ?? file))
          command.error(`error: ${action} takes one path. For a glob or *, quote it: '*.ts'`);
        // As it was typed, since another tool's name for an action may say more than the action does.
        const typed = process.argv.find((word) => actionNamed(word) === action);
        return exitWith(runCall(typed ?? action, file, { ...flags, ...given.conflicting }));
      });
  }
}

/** Each loads its code only when it runs. */
function addCommands(program: Command): void {
  program.commandsGroup("Commands:");
  program
    .command("mcp")
    .description("Serve the lsp tool over MCP on stdio")
    .option(...READ_ONLY)
    .option(...NO_DAEMON)
    .action(async ({ readOnly, daemon }) => (await import("./mcp.ts")).serveMcp({ readOnly, shared: daemon }));
  program
    .command("setup [host]")
    .description("Add Sextant to an agent host. Without one, list the hosts")
    .option("--user", "change your own settings, not the project's")
    .option(...END_OF_TURN)
    .option("--dry-run", "show the changes and make none")
    .option("--remove", "take Sextant out again")
    .addHelpText("after", examplesOf("setup", ["", "claude", "codex --dry-run"]))
    .action(async (host, flags) => exitWith((await import("../hosts/setup.ts")).runSetup(host, flags)));
  program
    .command("hook <host>")
    .description("Tell an agent what its write broke (run by the host)")
    .option(...END_OF_TURN)
    .action(async (host, flags) => exitWith((await import("../hosts/hook.ts")).runHook(host, flags)));
  program
    .command("doctor")
    .description("Start each server that the workspace needs and show what works")
    .option("--json", "print the table as JSON")
    .action(async (flags) => exitWith((await import("./doctor.ts")).runDoctor(flags)));
  program
    .command("install <server>")
    .description("Install a language server into your cache")
    .action(async (server) => exitWith((await import("./install.ts")).runInstall(server)));
  program
    .command("trust")
    .description("Show what this workspace's configuration would run, and allow it")
    .option("--yes", "allow it without asking")
    .option("--revoke", "withdraw the trust")
    .action(async (flags) => exitWith((await import("./trust.ts")).runTrust(flags)));
  program
    .command("stop")
    .description("Stop this workspace's daemon and its servers")
    .option("--cwd <folder>", "run as if in this folder")
    .option("--worktrees", "also those of the repository's other worktrees")
    .action(async (flags) => exitWith((await import("./stop.ts")).runStop(flags)));
}

const program = new Command("sextant")
  .description("An IDE's knowledge of your code, from real language servers")
  .version(version)
  .addHelpText("after", OVERVIEW)
  .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage().replace(/\[options\] ?/, "")}` })
  .showHelpAfterError('Run "sextant --help" for usage and examples.')
  .exitOverride();
const given = normalArguments(process.argv.slice(2));
const { words } = given;
// Declaring the commands that are not called would cost each call more than its trip to the daemon.
const called = ACTION_MANIFEST.filter(({ name }) => name === words[0]);
if (words[0] !== "hook") addActions(program, called.length > 0 ? called : ACTION_MANIFEST, given);
if (called.length === 0) addCommands(program);

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

program.parseAsync(words, { from: "user" }).catch((error) => {
  if (error?.syscall === "uv_cwd") console.error("The current folder no longer exists. Change to one that does.");
  else if (!(error instanceof CommanderError)) console.error(messageOf(error));
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  // Some hosts take a hook's failure for the failure of the write.
  process.exitCode = isHelp || program.args[0] === "hook" ? 0 : FAILED;
});
