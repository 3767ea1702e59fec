import { expect, test } from "bun:test";
import { componentSyntax } from "#languages/web/syntax.ts";
import { importLines, outlineLines, regionTexts, textAt } from "../support/script-facts.ts";

const { links, outline } = componentSyntax();

function check(path, source, imports, declarations) {
  for (const text of [source, source.replaceAll("\n", "\r\n")]) {
    const [linked, outlined] = [links(text, path), outline(text, path)];
    expect([linked.isClean, linked.isGlobal, outlined.isClean]).toEqual([true, false, true]);
    expect(importLines(linked)).toEqual(imports);
    expect(outlineLines(outlined.declarations)).toEqual(declarations);
    for (const { specifier, at } of linked.imports) expect(textAt(text, at)).toBe(specifier);
    for (const { name, at } of outlined.declarations) expect(textAt(text, at)).toBe(name);
  }
}

test("a Vue file's scripts are read, and its comments and custom blocks are not", () => {
  const text = `<template><template v-if="a > 1">😀</template><!-- <script>import "no"</script> --></template>
<docs>
<script>import "example"</script>
</docs>
<script lang="ts">export const shared = 1 // no line end</script>
<script setup lang="ts" generic="T extends Map<string, 1>">
import Child from "./Child.vue";
const save = (item: T) => "<template>";
</script>
<style src="./look.css" />`;
  check("/A.vue", text, ["./Child.vue: default as Child", "./look.css"], ["+const shared", "const save"]);
  expect(regionTexts(text, outline(text, "/A.vue"))).toEqual([
    'comment <!-- <script>import "no"</script> -->',
    "comment // no line end",
    'string "./Child.vue"',
    'string "<template>"',
  ]);
});

test("a script's src is an import, and a component without a script is no global", () => {
  check("/A.vue", '<script src="./a.ts"></script>', ["./a.ts"], []);
  check("/A.svelte", "<p>Plain</p>", [], []);
});

test("a Svelte file's template can import too", () => {
  const text = `<script module lang="ts">export type Size = 1;</script>
<Title /><Script>text</Script>
{#if a < b}{#await import("./Late.svelte")}{/await}{/if}
<svelte:head><script type="application/ld+json">{ "a": 1, "b": 2 }</script></svelte:head>
<script lang="ts">
  export let name: string;
  $: loud = name;
  $: name = name.trim();
</script>`;
  check("/A.svelte", text, ["./Late.svelte"], ["+type Size", "+let name", "let loud"]);
});

test("an Astro file's front matter may return, and may hold a fence in a string", () => {
  const text = `<!-- é -->
---
import Page from "../Page.astro";
interface Props { title: string }
const note = \`
---
\`;
if (!(await user())) return Astro.redirect("/");
---
<Page />
<script is:inline set:html={start(() => 1)}></script>
<script>import "./client";</script>`;
  const declarations = ["interface Props", "  property title", "const note"];
  check("/a.astro", text, ["../Page.astro: default as Page", "./client"], declarations);
  check("/b.astro", "<p>No front matter</p>\n---\n", [], []);
});

test.each([
  ["a syntax error", "/A.vue", "<script>const = 1</script>"],
  ["an unknown language", "/A.vue", '<script lang="coffee">a = 1</script>'],
  ["an unclosed block", "/A.vue", '<template><p>\n<script>import "a"</script>'],
  ["a script that the template hides", "/A.svelte", '{a <b}\n<script>import "a"</script>'],
])("a component with %s is not clean", (_, path, text) => {
  expect(links(text, path).isClean).toBe(false);
});

test("a component can declare globals", () => {
  expect(links('<script lang="ts">declare global { var a: 1 }</script>', "/A.vue").isGlobal).toBe(true);
});
