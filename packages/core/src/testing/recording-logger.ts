import type { Logger, LogLevel } from '../logger.ts'

export interface LogEntry {
  readonly level: LogLevel
  readonly message: string
  readonly fields: Record<string, unknown>
}

export interface RecordingLogger extends Logger {
  readonly entries: readonly LogEntry[]
  /** The warnings and errors among `entries`. */
  readonly problems: readonly LogEntry[]
}

/** A logger that keeps its entries for a test to inspect. */
export function recordingLogger(): RecordingLogger {
  const entries: LogEntry[] = []
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (fields, message) =>
      void entries.push({ level, message, fields })
  return {
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    entries,
    get problems() {
      return entries.filter(({ level }) => level === 'warn' || level === 'error')
    },
  }
}
