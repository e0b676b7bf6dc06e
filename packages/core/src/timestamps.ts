const rfc3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/

/** A time as Kubernetes writes it in metadata and conditions: UTC, in whole seconds. */
export function formatTimestamp(timeMs: number): string {
  return `${new Date(timeMs).toISOString().slice(0, 19)}Z`
}

/** Milliseconds since 1970, or undefined unless `text` is RFC 3339. `Date.parse` alone would guess at anything. */
export function parseTimestamp(text: unknown): number | undefined {
  const timeMs = typeof text === 'string' && rfc3339.test(text) ? Date.parse(text) : NaN
  return Number.isNaN(timeMs) ? undefined : timeMs
}
