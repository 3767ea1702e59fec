import { closeSync, lstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { basename, dirname, extname, resolve, sep } from "node:path";
import { canonical } from "./paths.ts";
import { statIfExists } from "./stamps.ts";

const MAX_LINKS = 40;
const SNIFFED_BYTES = 512;

/** Each is tested on a path in lower case, with `/` between its parts and no backup suffix. */
const SECRET_PATHS = [
  // .env, .env.local, .env-prod, .envrc; but .env.d.ts only declares names.
  /\/\.env(rc)?(?!\.d\.ts$)([._-][^/]*)?$/,
  /[^/]\.env(\.(local|dev|development|test|staging|prod|production|example|sample|template))*$/,
  /\/env\.(local|dev|development|test|staging|prod|production)$/,
  /\/(\.flaskenv|\.dev\.vars(\.[^/]+)?|\.secrets)$/,
  /\/\.envs\//,
  /\/\.?secrets?(\.(local|dev|development|test|staging|prod|production))?\.(json|toml|ya?ml|ini|properties)$/,
  /\.(pem|key|p8|p12|pfx|pk8|pkcs8|pkcs12|ppk|jks|keystore|keytab|kdbx|gpg)$/,
  /\/(id_(rsa|dsa|ecdsa|ed25519)[^/.]*|ssh_host_[^/.]*_key)$/,
  /\/([._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.my\.cnf|\.s3cfg|\.dockercfg|\.vault-token)$/,
  /\/(\.?credentials(\.(json|toml|ya?ml))?|client_secret[^/]*\.json|\.docker\/config\.json|\.kube\/config|kubeconfig)$/,
  // Terraform's variables and state. A state's backup may be numbered: terraform.tfstate.1700000000.backup.
  /\.(tfvars(\.json)?|tfstate(\.\d+|\.json)?|tfbackend|pkrvars\.(hcl|json)|kubeconfig|ovpn|publishsettings)$/,
  /\/(\.terraformrc|terraform\.rc|credentials\.tfrc\.json|\.vault[_-]?pass(word)?(\.txt)?)$/,
  /\/(\.boto|\.passwd-s3fs|\.?rclone\.conf|\.databrickscfg|\.dockerconfigjson|\.sentryclirc)$/,
  /\/(\.authinfo|\.htdigest|\.msmtprc|\.mylogin\.cnf|pgpass\.conf|\.?pg_service\.conf)$/,
  /\/(application_default_credentials|service[_-]?account([_-]?key)?|local\.settings)\.json$/,
  /\/(\.?(composer|codex|containers|opencode)\/auth\.json|gh\/hosts\.yml|\.m2\/settings(-security)?\.xml)$/,
  /\/(\.aws\/(sso|cli)\/cache\/[^/]+|\.azure\/(accesstokens|msal_token_cache)\.json|(key|keystore)\.properties)$/,
];
const BACKUP_SUFFIX = /(~|\.(bak|backup|old|orig|save))+$/;

/** A private key is often saved under a name that does not say so. Source code that holds one is still source code. */
const SNIFFED_EXTENSIONS = new Set(["", ".txt", ".asc", ".json", ".priv", ".private", ".rsa"]);
const PRIVATE_KEY = /(^\s*|"private_key"\s*:\s*")-----BEGIN [A-Z ]*PRIVATE KEY/m;

/** Whether this is a `.env` file, a key or a file of credentials, or a link to one. No answer may quote its lines. */
export function isSecret(path: string): boolean {
  let current = resolve(path);
  for (let links = 0; links < MAX_LINKS; links++) {
    if (hasSecretName(current)) return true;
    const stats = statIfExists(current, lstatSync);
    if (!stats?.isSymbolicLink()) return !!stats?.isFile() && startsWithPrivateKey(current);
    current = resolve(canonical(dirname(current)), readlinkSync(current));
  }
  return false;
}

function hasSecretName(path: string): boolean {
  const plain = path.replaceAll(sep, "/").toLowerCase().replace(BACKUP_SUFFIX, "");
  return SECRET_PATHS.some((pattern) => pattern.test(plain));
}

function startsWithPrivateKey(path: string): boolean {
  if (!SNIFFED_EXTENSIONS.has(extname(basename(path).toLowerCase()))) return false;
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const start = Buffer.alloc(SNIFFED_BYTES);
    return PRIVATE_KEY.test(start.toString("utf8", 0, readSync(file, start)));
  } catch {
    // What cannot be read cannot be quoted either.
    return false;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
