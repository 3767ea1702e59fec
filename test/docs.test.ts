import { expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { built, cliProject, run } from "./support/cli.ts";
import { repository } from "./support/project.ts";

const read = (page) => readFileSync(join(repository, page), "utf8");
const withoutIds = (text) => text.replace(/\bc[0-9a-f]{6}\b/g, "c4f09a1");

/** The example project that each page's commands run in. */
const PAGES = {
  "README.md": "depot",
  "docs/recipes.md": "depot",
  "docs/actions.md": "shop",
  "docs/reading.md": "shop",
  "docs/impact.md": "shop",
  "docs/reshaping.md": "shop",
};

// UPDATE_DOCS=1 writes the output into the page.
for (const [page, example] of Object.entries(PAGES)) {
  test(`the examples in ${page} show real output`, async () => {
    const { root, git } = cliProject();
    cpSync(join(repository, "examples", example), root, { recursive: true });
    git("add", ".");
    git("commit", "-qm", "Start");
    const written = read(page);
    const parts = written.split(/^(\$ .*\n)(?:(?!\$ |```).*\n)*/m);
    expect(parts.length).toBeGreaterThan(1);
    for (let index = 1; index < parts.length; index += 2) {
      const script = `sextant() { node "$CLI" "$@"; }; exec 2>&1; ${parts[index].slice(2, -1)}`;
      parts[index] += (await run("sh", ["-c", script], { cwd: root, env: { ...process.env, CLI: built() } })).stdout;
    }
    if (process.env.UPDATE_DOCS) writeFileSync(join(repository, page), withoutIds(parts.join("")));
    else expect(written).toBe(withoutIds(parts.join("")));
  });
}

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link between the pages leads to a file, and to a heading if it names one", () => {
  const docs = readdirSync(join(repository, "docs")).map((name) => join("docs", name));
  const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...docs];
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(repository, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
