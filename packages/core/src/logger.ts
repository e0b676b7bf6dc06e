const levels = ['debug', 'info', 'warn', 'error'] as const

export type LogLevel = (typeof levels)[number]

/** `console` and a pino logger both fit. An error travels in the field `err`. */
export type Logger = Readonly<Record<LogLevel, (fields: Record<string, unknown>, message: string) => void>>

const ignore = (): void => {}

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** Writes each entry at `level` or above to standard error, as one line. */
export function stderrLogger(level: LogLevel = 'info'): Logger {
  const threshold = levels.indexOf(level)
  if (threshold < 0) throw new RangeError(`The log level must be one of ${levels.join(', ')}, got "${level}"`)
  return makeLogger((at) => (levels.indexOf(at) < threshold ? ignore : writeLine.bind(undefined, at)))
}

/** A logger that adds `bound` to the fields of every entry. */
export function withFields(logger: Logger, bound: Record<string, unknown>): Logger {
  return makeLogger((level) => (fields, message) => logger[level]({ ...bound, ...fields }, message))
}

function makeLogger(method: (level: LogLevel) => Logger[LogLevel]): Logger {
  return { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') }
}

function writeLine(level: LogLevel, fields: Record<string, unknown>, message: string): void {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}=${formatValue(value)}`)
  process.stderr.write(`${new Date().toISOString()} ${level} ${message}${pairs.join('')}\n`)
}

function formatValue(value: unknown): string {
  if (typeof value === 'string' && /^[\w./:-]+$/.test(value)) return value
  return JSON.stringify(value, (_, part: unknown) =>
    part instanceof Error || typeof part === 'bigint' ? String(part) : part,
  )
}
