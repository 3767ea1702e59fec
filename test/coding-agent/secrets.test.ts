import { expect, test } from "bun:test";
import { project } from "../support/project.ts";

test("no value of a secret file is shown, by a checker's message or as a leftover", async () => {
  const p = await project({
    "tsconfig.json": "{}",
    "a.ts": "export const API_TOKEN = 1;\n",
    ".env.ts": 'export const key: 1 = "hunter2";\n',
    "deploy/secrets.yaml": "API_TOKEN: hunter2\n",
  });
  const checked = await p.call({ action: "diagnostics", file: ".env.ts" });
  const renamed = await p.call({ action: "rename", symbol: "API_TOKEN", new_name: "TOKEN", force: true });
  expect([checked.errorCount, renamed.text]).toEqual([1, expect.stringContaining("secrets.yaml:1")]);
  expect(JSON.stringify([checked, renamed])).not.toContain("hunter2");
});

test("a rename quotes no tracked file of credentials, but does quote the files beside them", async () => {
  const secret = [
    ...["terraform.tfvars", "prod.auto.tfvars.json", "terraform.tfstate", "terraform.tfstate.backup"],
    ...["terraform.tfstate.1700000000.backup", ".terraformrc", "local.settings.json", "serviceAccountKey.json"],
    ...["prod.kubeconfig", "rclone.conf", "android/key.properties"],
  ];
  const p = await project({
    "tsconfig.json": "{}",
    "a.ts": "export const dbPassword = 1;\n",
    "notes.md": "Set dbPassword first.\n",
    ...Object.fromEntries(secret.map((name) => [`infra/${name}`, '{ "dbPassword": "hunter2" }\n'])),
  });
  p.git("add", "--force", ".");
  const rename = { action: "rename", symbol: "dbPassword", new_name: "password" };
  const answers = [await p.call({ ...rename, also: "all", apply: false }), await p.call({ ...rename, also: "none" })];
  expect(JSON.stringify(answers)).toContain("terraform.tfvars");
  expect(JSON.stringify(answers)).toContain("Set dbPassword first.");
  expect(JSON.stringify(answers)).not.toContain("hunter2");
});
