// The TLS settings for the ways in which the core asks for a certificate to be checked or offered.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import tls from "node:tls";
import { core, guard } from "./binding.js";
import { ToolspanError } from "./error.js";
import type { CertificateFiles, Verification } from "./platform.js";

interface Identity {
  cert: string;
  key: string;
}

interface TlsSettings extends Partial<Identity> {
  ca?: string[];
  rejectUnauthorized?: boolean;
}

/** `file` is a path or a `file:` URL. */
const readText = (file: string): string =>
  new TextDecoder().decode(readFileSync(file.startsWith("file:") ? new URL(file) : file));

function readCaFile(file: string): string {
  try {
    const pem = readText(file);
    if (!pem.includes("CERTIFICATE-----")) throw new Error("it holds no PEM certificate");
    return pem;
  } catch (error) {
    const message = `\`verifySsl\` names ${file}, which is no CA file: ${(error as Error).message}`;
    throw new ToolspanError(message, "invalid_option");
  }
}

function readIdentity(files: CertificateFiles): Identity {
  const cert = usingFile(files.certificate, readText);
  const key = files.key === files.certificate ? cert : usingFile(files.key, readText);
  guard(() => core.checkClientCert(JSON.stringify(files), cert, key));
  usingFile(files.key, () => {
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
      throw new Error("the key is not the certificate's");
    }
  });
  return { cert, key };
}

function usingFile<T>(file: string, work: (file: string) => T): T {
  try {
    return work(file);
  } catch (error) {
    const message = `Cannot use ${file} for the client certificate: ${(error as Error).message}`;
    throw new ToolspanError(message, "invalid_option");
  }
}

/** Giving `ca` replaces all that Node trusts by itself. Before 22.15, it lists only those that it was built with. */
function systemAuthorities(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: () => string[] };
  const known = [...(getCACertificates?.() ?? tls.rootCertificates)];
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return extra ? [...known, readCaFile(extra)] : known;
  } catch {
    // Node has warned of it already.
    return known;
  }
}

/** Those that an option names are read at once, so that a mistake shows before the first call. */
export class TlsFiles {
  readonly #authorities = new Map<string, string>();
  readonly #identities = new Map<string, Identity>();

  constructor(caFile?: string, clientCert?: CertificateFiles) {
    if (caFile !== undefined) this.#authorities.set(caFile, readCaFile(caFile));
    if (clientCert) this.#identities.set(JSON.stringify(clientCert), readIdentity(clientCert));
  }

  settings(verification: Verification, clientCert: CertificateFiles | null): TlsSettings {
    const identity =
      clientCert && (this.#identities.get(JSON.stringify(clientCert)) ?? readIdentity(clientCert));
    return { ...trust(verification, (file) => this.#authorities.get(file) ?? readCaFile(file)), ...identity };
  }
}

function trust(verification: Verification, read: (file: string) => string): TlsSettings {
  switch (verification.trust) {
    case "system":
      return {};
    case "off":
      return { rejectUnauthorized: false };
    case "ca_file":
      return { ca: [read(verification.ca_file)] };
    case "system_or_ca_file":
      return { ca: [...systemAuthorities(), read(verification.ca_file)] };
  }
}
