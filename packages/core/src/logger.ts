import { formatEntry } from './log-format.ts'

export type LogLevel = 'debug' | 'info' | 'warn' | 'error'

const levels: readonly LogLevel[] = ['debug', 'info', 'warn', 'error']

/** `console` and a pino logger both fit. An error travels in the field `err`. */
export type Logger = Readonly<Record<LogLevel, (fields: Record<string, unknown>, message: string) => void>>

const ignore = (): void => {}

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/**
 * Writes each entry at `level` or above to standard error: one line, and then any error's stack and causes, indented.
 */
export function stderrLogger(level: LogLevel = 'info'): Logger {
  const threshold = levels.indexOf(level)
  if (threshold < 0) throw new RangeError(`The log level must be one of ${levels.join(', ')}, got "${level}"`)
  const method = (at: LogLevel): Logger[LogLevel] =>
    levels.indexOf(at) < threshold ? ignore : writeEntry.bind(undefined, at)
  return { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') }
}

/** A logger that adds `bound` to the fields of every entry. */
export function withFields(logger: Logger, bound: Record<string, unknown>): Logger {
  return {
    debug: (fields, message) => logger.debug(mergeFields(bound, fields), message),
    info: (fields, message) => logger.info(mergeFields(bound, fields), message),
    warn: (fields, message) => logger.warn(mergeFields(bound, fields), message),
    error: (fields, message) => logger.error(mergeFields(bound, fields), message),
  }
}

function mergeFields(bound: Record<string, unknown>, fields: Record<string, unknown>): Record<string, unknown> {
  try {
    return { ...bound, ...fields }
  } catch {
    // A getter threw. The logger can still print the other fields.
    return { bound, fields }
  }
}

function writeEntry(level: LogLevel, fields: Record<string, unknown>, message: string): void {
  process.stderr.write(`${new Date().toISOString()} ${level} ${formatEntry(fields, message)}\n`)
}
