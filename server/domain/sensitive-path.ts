const SECRET_FOLDER = /(?:^|[\\/])\.(?:ssh|aws|gnupg|docker|kube)[\\/]/i;
const SECRET_NAMES = [
  /^\.env(?:rc|[._-].+)?$/,
  /^\.(?:dev\.vars|secrets?|vault-token)$/,
  /\.env$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)/,
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars(?:\.json)?|tfstate(?:\.backup)?)$/,
  /^[._](?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|yarnrc(?:\.ya?ml)?)$/,
  /^(?:credentials|secrets?|oauth_creds|service[-_]account.*|client_secret.*)\.(?:json|ya?ml|toml|ini|txt|xml|csv)$/,
  /^(?:credentials|kubeconfig)$/,
];
const TEMPLATE = /\.(?:example|sample|template|dist)$/;

/** Judges by name alone. It decides what is covered on screen, and left out of exports and snapshots. */
export function looksSensitive(path: string): boolean {
  const name = (path.split(/[\\/]/).at(-1) ?? '').toLowerCase();
  return SECRET_FOLDER.test(path) || (!TEMPLATE.test(name) && SECRET_NAMES.some((pattern) => pattern.test(name)));
}
