import { InvalidError } from './errors.ts'

interface Verdict {
  readonly issues?:
    | readonly {
        readonly message: string
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
      }[]
    | undefined
}

/** The part of the Standard Schema interface that kinds use. `T` is the schema's input type. */
export interface Schema<T = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Verdict | Promise<Verdict>
    readonly types?: { readonly input: T } | undefined
  }
}

/** Libraries quote the offending value after words such as these, and it may be a secret. */
const quotedValue = /,? (but )?(received|was|got)\b.*$/is

/** @throws InvalidError naming each field that fails, and what was expected of it. */
export function checkSchema(schema: Schema, object: unknown): void {
  const verdict = schema['~standard'].validate(object)
  if (verdict instanceof Promise) {
    verdict.catch(() => {})
    throw new TypeError("A kind's schema must be synchronous")
  }
  if (!verdict.issues) return
  const problems = verdict.issues.map(({ path = [], message }) => {
    const field = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.')
    return `${field || 'object'}: ${message.replace(quotedValue, '')}`
  })
  throw new InvalidError(problems.join('; '))
}
