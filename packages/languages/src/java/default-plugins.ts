// A pom.xml that names no version of a plugin gets its Maven's default. The Maven inside jdtls has other defaults than
// the user's, and offline it cannot fetch them. So it is given a super POM that names the versions on the disk.

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DomUtils, parseDocument } from "htmlparser2";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import { folderKey, homeFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { entriesOf } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import type { Launch } from "#lsp-client/servers/launch.ts";

/** The plugins that an import loads, with the versions of Maven 3.9.11, which jdtls 1.57 holds. */
const DEFAULTS = { "maven-compiler-plugin": "3.13.0", "maven-resources-plugin": "3.3.1" };
/** Older compiler plugins default to Java 5 to 7, for which jdtls 1.57 reports nothing at all. */
const LEAST_LEVEL =
  "<maven.compiler.source>1.8</maven.compiler.source><maven.compiler.target>1.8</maven.compiler.target>";
/** What Maven's own super POM manages. */
const MANAGED = {
  "maven-antrun-plugin": "3.1.0",
  "maven-assembly-plugin": "3.7.1",
  "maven-dependency-plugin": "3.7.0",
  "maven-release-plugin": "3.0.1",
};

/** The folder of the user's downloaded artifacts, by the settings file that jdtls reads. */
export function localRepository(env: Environment, settings: Launch["settings"]): string {
  const home = homeFolder(env);
  const { userSettings } = tableOf(tableOf(tableOf(settings?.java).configuration).maven);
  const file = typeof userSettings === "string" ? userSettings : join(home, ".m2", "settings.xml");
  const document = parseDocument(readForSearch(file)?.toString() ?? "", { xmlMode: true });
  const named = DomUtils.textContent(DomUtils.getElementsByTagName("localRepository", document)).trim();
  const expanded = named.replace(/\$\{(?:user\.home|env\.(\w+))\}/g, (_, name) => (name ? (env[name] ?? "") : home));
  return expanded ? resolve(home, expanded) : join(home, ".m2", "repository");
}

/** The option that has jdtls use the user's versions, if it would miss one of its own. */
export function defaultPluginsOption(repository: string, cache: string): string | undefined {
  const replaced = Object.entries(DEFAULTS).flatMap(([plugin, own]) => {
    const downloaded = versionsOf(repository, plugin);
    const newest = downloaded.at(-1);
    return newest && !downloaded.includes(own) ? [[plugin, newest]] : [];
  });
  if (replaced.length === 0) return undefined;
  const text = superPom({ ...MANAGED, ...Object.fromEntries(replaced) });
  const folder = join(cache, "maven", folderKey(text));
  const path = join(folder, "org/apache/maven/model/pom-4.0.0.xml");
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, text);
    renameSync(`${path}.${process.pid}`, path);
  }
  // Equinox puts this folder first on each bundle's class path.
  return `--jvm-arg=-Dosgi.dev=${folder}`;
}

/** Oldest first. Those from 4 on need Maven 4. */
function versionsOf(repository: string, plugin: string): string[] {
  const folder = join(repository, "org/apache/maven/plugins", plugin);
  return entriesOf(folder)
    .map(({ name }) => name)
    .filter((version) => /^[23]\./.test(version) && existsSync(join(folder, version, `${plugin}-${version}.jar`)))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

function superPom(versions: Record<string, string>): string {
  const central =
    "<id>central</id><url>https://repo.maven.apache.org/maven2</url><snapshots><enabled>false</enabled></snapshots>";
  const plugins = Object.entries(versions).map(
    ([plugin, version]) => `<plugin><artifactId>${plugin}</artifactId><version>${version}</version></plugin>`,
  );
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  <properties>${LEAST_LEVEL}</properties>
  <repositories><repository>${central}</repository></repositories>
  <pluginRepositories><pluginRepository>${central}</pluginRepository></pluginRepositories>
  <build>
    <finalName>\${project.artifactId}-\${project.version}</finalName>
    <sourceDirectory>\${project.basedir}/src/main/java</sourceDirectory>
    <testSourceDirectory>\${project.basedir}/src/test/java</testSourceDirectory>
    <resources><resource><directory>\${project.basedir}/src/main/resources</directory></resource></resources>
    <testResources><testResource><directory>\${project.basedir}/src/test/resources</directory></testResource></testResources>
    <directory>\${project.basedir}/target</directory>
    <outputDirectory>\${project.build.directory}/classes</outputDirectory>
    <testOutputDirectory>\${project.build.directory}/test-classes</testOutputDirectory>
    <pluginManagement><plugins>${plugins.join("")}</plugins></pluginManagement>
  </build>
</project>
`;
}
