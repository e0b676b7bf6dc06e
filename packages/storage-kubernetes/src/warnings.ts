import { type Environment, resourceOf } from '@reconcilekit/core'
import { FailureLog } from '@reconcilekit/core/internal'
import { isConfidential, type Operation, shorten } from './errors.ts'

/** One value of a Warning header, such as `299 - "unknown field \"Data\""`. */
const warning = /299 \S+ "((?:[^"\\]|\\.)*)"/g
/** Warnings that are known to hold nothing but a field's name. */
const harmless = /^(unknown|duplicate) field "[^"]*"$/
/** How long a repeat is ignored. The log may have held the first back, and then writes a later one. */
const quietMs = 1000

export type WarningLog = (header: string, operation: Operation) => void

/** Logs each warning once for a kind. A deprecation comes with every request, so most repeats are not even parsed. */
export function warningLog(environment: Environment): WarningLog {
  const log = new FailureLog(environment)
  let last:
    { readonly header: string; readonly kind: unknown; readonly method: string; readonly at: number } | undefined
  return (header, operation) => {
    const { kind, method } = operation
    const now = environment.clock.monotonic()
    if (header === last?.header && kind === last.kind && method === last.method && now - last.at < quietMs) return
    last = { header, kind, method, at: now }
    for (const text of textsOf(header)) {
      const isWithheld = isConfidential(operation) && !harmless.test(text)
      const message = `Kubernetes warns: ${isWithheld ? 'its text is withheld, as it may quote the Secret' : shorten(text)}`
      log.report({ request: operation.what }, message, { subject: resourceOf(kind), level: 'warn' })
    }
  }
}

function textsOf(header: string): string[] {
  // Node reads headers as Latin-1, and the server writes UTF-8.
  const decoded = Buffer.from(header, 'latin1').toString()
  return Array.from(decoded.matchAll(warning), ([, quoted]) => quoted!.replace(/\\(.)/g, '$1'))
}
