// The SQL that both databases run. Each read is one statement, so its rows and the meta row come from one snapshot.
import { format, type LogRow, type Tables } from './format.ts'
import type { Integer } from './revision.ts'

/** A read stops after the row that takes it past this. */
const bytesPerRead = 4 * 2 ** 20
/** How much of the log one read covers, whatever the prefix. */
const sequencesPerRead = 500

export interface SnapshotRow extends LogRow {
  /** The token of the revision that was asked for. */
  readonly at_token: Integer | null
}

export interface RangeRow extends SnapshotRow {
  /** 1 when the row lies beyond a limit, and has no value for that reason. */
  readonly beyond: Integer
}

export interface ChangeRow extends SnapshotRow {
  readonly replaced: string | null
}

/**
 * Ends a query for the newest row of a key. With `key = …`, PostgreSQL can choose to walk the whole log backwards;
 * this way only the index by key gives the order.
 */
export function newestOf({ log }: Tables, key: string, atMost?: string): string {
  const upTo = atMost ? `(key, sequence) <= (${key}, ${atMost})` : `key <= ${key}`
  return `FROM ${log} WHERE key >= ${key} AND ${upTo} ORDER BY key DESC, sequence DESC LIMIT 1`
}

/**
 * Without the limit, PostgreSQL takes a table that it has not analysed for a thousand rows, and finds the reads
 * costly enough to compile each one.
 */
export function metaRow({ meta }: Tables): string {
  return `(SELECT format, floor, head FROM ${meta} LIMIT 1) AS meta`
}

/** The token of the newest commit. It is null while a restore has brought the meta row and not the log. */
export function headToken({ log }: Tables): string {
  return `(SELECT token FROM ${log} WHERE sequence = head)`
}

/**
 * Takes the first key, the key to stop before, a number of keys, and a sequence number or null for the head. It hops
 * from key to key, so a key with a long history costs no more than another. Deleted keys count, and have no value.
 */
export function readRange(tables: Tables): string {
  const { meta, log } = tables
  const at = `coalesce(CAST($4 AS bigint), (SELECT head FROM ${meta}))`
  const column = (name: string): string => `(SELECT ${name} FROM ${log} WHERE sequence = found.sequence)`
  return `
    WITH RECURSIVE walk (key, step) AS (
      SELECT (SELECT min(key) FROM ${log} WHERE key >= $1), 1
      UNION ALL
      SELECT (SELECT min(key) FROM ${log} WHERE key > walk.key), step + 1 FROM walk WHERE key < $2 AND step <= $3
    ), versions AS MATERIALIZED (
      SELECT key, step, (SELECT sequence ${newestOf(tables, 'walk.key', at)}) AS sequence FROM walk WHERE key < $2
    ), sized AS (
      SELECT key, sequence,
        CASE WHEN step > $3 OR ${bytesBefore(column('octet_length(value)'), 'step')} > ${bytesPerRead} THEN 1 ELSE 0 END AS beyond
      FROM versions AS found
    )
    SELECT format, floor, head, (SELECT token FROM ${log} WHERE sequence = ${at}) AS at_token,
      key, sequence, beyond, ${column('token')} AS token, CASE WHEN beyond = 0 THEN ${column('value')} END AS value
    FROM ${metaRow(tables)} LEFT JOIN sized AS found ON true`
}

/**
 * Takes a sequence number and a prefix, and gives the changes that follow. The last row that it covers comes too, as
 * the position reached, with a null key if it lies outside the prefix.
 */
export function readChanges(tables: Tables): string {
  const { meta, log } = tables
  const after = 'CAST($1 AS bigint)'
  const last = `${after} + ${sequencesPerRead}`
  const wanted = 'substr(key, 1, length($2)) = $2'
  const size = `coalesce(octet_length(value), 0) + coalesce((SELECT octet_length(value) FROM ${log} WHERE sequence = entry.previous), 0)`
  const valueAt = (sequence: string): string =>
    `(SELECT value FROM ${log} WHERE sequence = found.${sequence} AND found.key IS NOT NULL)`
  return `
    SELECT format, floor, head, (SELECT token FROM ${log} WHERE sequence = ${after}) AS at_token,
      key, sequence, token, ${valueAt('sequence')} AS value, ${valueAt('previous')} AS replaced
    FROM ${metaRow(tables)} LEFT JOIN (
      SELECT sequence, token, previous, CASE WHEN ${wanted} THEN key END AS key, ${bytesBefore(size, 'sequence')} AS bytes
      FROM ${log} AS entry
      WHERE sequence > ${after} AND sequence <= ${last} AND (${wanted} OR sequence IN (${last}, (SELECT head FROM ${meta})))
      ORDER BY sequence LIMIT ${sequencesPerRead}
    ) AS found ON bytes <= ${bytesPerRead}`
}

/** Changes no row if another process moved the floor first. */
export function raiseFloor({ meta }: Tables, from: string, to: string): string {
  return `UPDATE ${meta} SET floor = ${to} WHERE format = ${format} AND floor = ${from} AND head >= ${to}`
}

/** Selects the rows that a raised floor frees. The row at the floor always stays, to vouch for its token. */
export function freedRows({ log }: Tables, from: string, to: string): string {
  return `
    SELECT previous FROM ${log} WHERE sequence > ${from} AND sequence <= ${to}
    UNION ALL SELECT sequence FROM ${log} WHERE sequence >= ${from} AND sequence < ${to} AND value IS NULL`
}

function bytesBefore(size: string, order: string): string {
  return `coalesce(sum(${size}) OVER (ORDER BY ${order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)`
}
