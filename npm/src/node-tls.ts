// The TLS settings for the ways in which the core asks for a certificate to be checked.
import { readFileSync } from "node:fs";
import tls from "node:tls";
import { ToolspanError } from "./error.js";
import type { Verification } from "./platform.js";

export interface TlsSettings {
  ca?: string[];
  rejectUnauthorized?: boolean;
}

/** `file` is a path or a `file:` URL. */
export function readCaFile(file: string): string {
  try {
    const pem = readFileSync(file.startsWith("file:") ? new URL(file) : file, "utf8");
    if (!pem.includes("CERTIFICATE-----")) throw new Error("it holds no PEM certificate");
    return pem;
  } catch (error) {
    const message = `\`verifySsl\` names ${file}, which is no CA file: ${(error as Error).message}`;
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

export function tlsSettings(verification: Verification, read: (file: string) => string): TlsSettings {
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
