/** SQLite's primary result codes. */
export const codes = { error: 1, busy: 5, readOnly: 8, corrupt: 11, notADatabase: 26 }

export function codeOf(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff
}
