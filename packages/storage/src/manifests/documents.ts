import { InvalidError } from '@reconcilekit/core'
import {
  constructFromEvents,
  CORE_SCHEMA,
  type Event,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  mergeTag,
  nullCoreTag,
  parseEvents,
  YAMLException,
} from 'js-yaml'

/** One value of a file, read in two ways. */
export interface Reading {
  /** Such as `web.yaml, document 2, item 5`. */
  readonly origin: string
  readonly value: unknown
  /** The same shape, with numbers and booleans as they were typed: `1.10` is not `1.1`. */
  readonly literal: unknown
}

const schemas = { value: CORE_SCHEMA.withTags(mergeTag), literal: FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag) }

/** Reads YAML, and so JSON too. */
export function* readDocuments(name: string, content: string | Uint8Array): Iterable<Reading> {
  // JSON objects that follow each other, as jq prints them, are documents too.
  const source = decode(name, content).replace(/(\}\s*\n)(?=\{)/g, '$1--- ')
  let events: Event[]
  try {
    events = parseEvents(source, {})
  } catch (error) {
    throw syntaxError(`${name}, document ${documentAt(source, error)}`, error)
  }

  const starts = events.flatMap(({ type }, index) => (type === EVENT_ID.DOCUMENT ? index : []))
  for (const [index, start] of starts.entries()) {
    const origin = `${name}, document ${index + 1}`
    const own = events.slice(start, starts[index + 1])
    const read = (way: keyof typeof schemas): unknown => {
      try {
        return constructFromEvents(own, { source, schema: schemas[way] })[0]
      } catch (error) {
        throw syntaxError(origin, error)
      }
    }
    yield { origin, value: read('value'), literal: read('literal') }
  }
}

function decode(name: string, content: string | Uint8Array): string {
  try {
    return typeof content === 'string' ? content : new TextDecoder('utf-8', { fatal: true }).decode(content)
  } catch {
    throw new InvalidError(`${name} is not UTF-8 text: save it as UTF-8`)
  }
}

/** The number of the document in which parsing failed. */
function documentAt(source: string, error: unknown): number {
  const position = error instanceof YAMLException ? (error.mark?.position ?? 0) : 0
  const [preamble = '', ...marked] = source.slice(0, position).split(/^---(?=\s)/m)
  return Math.max(1, marked.length + (/^\s*[^\s#%]/m.test(preamble) ? 1 : 0))
}

/** The parser's message and mark quote the file, which may hold Secrets, so only the start of its reason is kept. */
function syntaxError(origin: string, error: unknown): unknown {
  if (!(error instanceof YAMLException)) return error
  const reason = error.reason.replace(/( "| !|: ).*/s, '')
  return new InvalidError(`${origin}${error.mark ? `, line ${error.mark.line + 1}` : ''}: not YAML or JSON: ${reason}`)
}
