import { generateKeyPairSync, randomInt } from 'node:crypto'
import { runProgram } from './programs.ts'
import type { Sandbox } from './sandbox.ts'

/** A certificate and its key, as PEM text and as files. */
export interface KeyPair {
  readonly cert: string
  readonly key: string
  readonly certFile: string
  readonly keyFile: string
}

export interface Authority {
  readonly ca: string
  readonly caFile: string
  /** Signs a certificate for `subject`, such as `/CN=ann/O=admins`. It suits a client, or a server on loopback. */
  issue(subject: string): Promise<KeyPair>
}

const config = `[req]
distinguished_name = subject
[subject]
[authority]
basicConstraints = critical,CA:TRUE
keyUsage = critical,keyCertSign
[leaf]
extendedKeyUsage = serverAuth,clientAuth
subjectAltName = IP:127.0.0.1,IP:::1,DNS:localhost,DNS:kubernetes.default.svc
`

export async function certificateAuthority(sandbox: Sandbox): Promise<Authority> {
  const configFile = sandbox.write('openssl.cnf', config)
  const openssl = (...args: string[]): Promise<string> => runProgram('openssl', args, { cwd: sandbox.folder })
  const newKey = (): { key: string; keyFile: string } => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString()
    return { key, keyFile: sandbox.write('key.pem', key) }
  }
  const request = (keyFile: string, subject: string, ...more: string[]): Promise<string> =>
    openssl('req', '-new', '-config', configFile, '-key', keyFile, '-subj', subject, ...more)

  const caKeyFile = newKey().keyFile
  const ca = await request(caKeyFile, '/CN=test-authority', '-x509', '-days', '30', '-extensions', 'authority')
  const caFile = sandbox.write('ca.pem', ca)
  return {
    ca,
    caFile,
    async issue(subject) {
      const { key, keyFile } = newKey()
      const requestFile = sandbox.write('request.pem', await request(keyFile, subject))
      const signer = ['-CA', caFile, '-CAkey', caKeyFile, '-set_serial', String(randomInt(2 ** 47))]
      const extensions = ['-extfile', configFile, '-extensions', 'leaf']
      const cert = await openssl('x509', '-req', '-sha256', '-in', requestFile, '-days', '30', ...signer, ...extensions)
      return { cert, key, certFile: sandbox.write('cert.pem', cert), keyFile }
    },
  }
}
