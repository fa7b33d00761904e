import 'reflect-metadata'; // @peculiar/x509 needs it to be loaded first.
import { Pkcs10CertificateRequest, SubjectAlternativeNameExtension } from '@peculiar/x509';

/** Whom and which names a PEM certificate request asks for. Undefined if it cannot be read. */
export function readRequest(pem: string): { commonName: string; names: string[] } | undefined {
  try {
    const request = new Pkcs10CertificateRequest(pem);
    const names = request.extensions
      .filter((extension) => extension instanceof SubjectAlternativeNameExtension)
      .flatMap((extension) => extension.names.items.map((name) => name.value));
    return { commonName: request.subjectName.getField('CN').join(), names };
  } catch {
    return undefined;
  }
}
