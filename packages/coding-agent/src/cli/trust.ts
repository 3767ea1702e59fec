import { createInterface } from "node:readline";
import { ALL_SERVERS } from "#lsp-client/config/layers.ts";
import { findWorkspaceRoot } from "#lsp-client/config/roots.ts";
import type { TrustReview } from "#lsp-client/config/trust.ts";
import { reviewTrust } from "#lsp-client/config/trust.ts";
import { revokeTrust } from "#lsp-client/config/trust-record.ts";

/** The project wrote this text, and control characters could hide a part of it from whoever is deciding. */
function visible(line: string): string {
  return line.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

function describe({ configs, programs, overrides, problems }: TrustReview): string[] {
  const configLines = configs.flatMap(({ path, state, entries, scripts }) => [
    `${path} (${state})`,
    ...entries.flatMap(({ name, fields }) => [
      `  ${name}`,
      ...Object.entries(fields).map(([key, value]) => `    ${key}: ${JSON.stringify(value)}`),
    ]),
    ...scripts.map((script) => `  Its arguments name ${script}`),
  ]);
  const programLines = programs.map(({ path, state }) => `  ${path} (${state})`);
  const overrideLines = overrides.map(
    ({ name, state }) => `  ${name === ALL_SERVERS ? "all servers" : name} (${state})`,
  );
  const section = (heading: string, lines: string[]) => (lines.length > 0 ? [heading, ...lines] : []);
  return [
    ...problems,
    ...configLines,
    ...section("Turned on by the project, although your configuration turns it off", overrideLines),
    ...section("Programs that git tracks", programLines),
  ];
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: question });
  terminal.prompt();
  for await (const answer of terminal) {
    terminal.close();
    return /^y(es)?$/i.test(answer.trim());
  }
  return false;
}

export async function runTrust({ yes, revoke }: { yes?: boolean; revoke?: boolean }): Promise<number> {
  const root = findWorkspaceRoot(process.cwd(), process.env);
  if (revoke) {
    revokeTrust(root, process.env);
    console.log(`${root} is no longer trusted.`);
    return 0;
  }
  const review = reviewTrust(root, process.env);
  for (const line of describe(review)) console.log(visible(line));
  const items = [...review.configs, ...review.programs, ...review.overrides];
  if (items.every((item) => item.state === "trusted")) {
    console.log(items.length > 0 ? "All of this is already trusted." : `Nothing in ${root} needs trust.`);
    return 0;
  }
  if (!yes && !(process.stdin.isTTY && (await confirm("Let Sextant run this, also from hooks? [y/N] ")))) {
    const noTerminal = " There is no terminal to ask on: to allow the above, run `sextant trust --yes`.";
    console.error(`Nothing was trusted.${process.stdin.isTTY ? "" : noTerminal}`);
    return 2;
  }
  review.grant();
  console.log(`Trusted ${root} as shown. A change to any of it needs \`sextant trust\` again.`);
  return 0;
}
