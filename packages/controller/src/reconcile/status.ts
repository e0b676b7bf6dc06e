import {
  type Clock,
  ConflictError,
  formatTimestamp,
  InvalidError,
  jsonEqual,
  type StoredObject,
} from '@reconcilekit/core'
import { describeObject, isTrimmed } from '@reconcilekit/core/adapter'
import { ownValue } from '@reconcilekit/core/internal'
import type { Controller } from '../api/controller.ts'
import type { Condition, ConditionInput, ConditionRemoval, StatusInput } from '../api/status.ts'
import type { WriteMemo } from '../consistency/write-memo.ts'
import type { Select } from '../tracking/subjects.ts'
import type { Reconcile } from './reconcile.ts'
import { checkStatus } from './status-check.ts'
import type { Writer } from './writes.ts'

type Status = Readonly<Record<string, unknown>> & { readonly conditions?: readonly Condition[] }

/** Kubernetes' own limit on a condition's message. */
const maxMessageBytes = 32_768

type SetStatus = (reconcile: Reconcile, input: StatusInput<unknown>) => Promise<void>

/** Makes `ctx.setStatus` for one controller. */
export function statusWriter(controller: Controller, writer: Writer, memo: WriteMemo, clock: Clock): SetStatus {
  return async (reconcile, input) => {
    const { primaryCache: cache, ref, writes } = reconcile
    const { conditions = [], ...given } = input
    conditions.forEach(checkCondition)
    const { uid, generation } = reconcile.primary!.metadata
    const stamp = generation === undefined ? {} : { observedGeneration: generation }
    const fields = controller.observedGeneration ? { ...stamp, ...given } : given
    if (conditions.length > 0 || 'observedGeneration' in fields) writes.hasObservedGeneration = true

    const parts = partNames(fields, conditions)
    writer.track(reconcile, cache, ref, selecting(parts))

    let limitBytes = maxMessageBytes
    // What is asked for, apart from the times. A schema can prune those, and each reconcile would come up with new ones.
    const intentOn = (before: Status): unknown => ({
      ...before,
      ...fields,
      conditions: [
        ...(before.conditions ?? []).filter(({ type }) => !parts.includes(`conditions/${type}`)),
        ...conditions,
      ],
      stamp,
    })
    let sent: { readonly before: Status; readonly status: Status } | undefined
    const change = (current: StoredObject): StoredObject | Promise<StoredObject> | undefined => {
      sent = undefined
      const before = statusOf(current)
      const status: Record<string, unknown> = { ...before, ...fields }
      if (conditions.length > 0) {
        const add = (list: readonly Condition[], next: ConditionInput | ConditionRemoval): readonly Condition[] =>
          'remove' in next
            ? list.filter(({ type }) => type !== next.type)
            : withCondition(list, next, stamp, clock, limitBytes)
        const merged = conditions.reduce(add, before.conditions ?? [])
        // Kubernetes' own kinds store no empty list.
        status.conditions = merged.length > 0 || before.conditions?.length === 0 ? merged : undefined
      }
      const contested = foreignChanges(reconcile, current)
      if (jsonEqual(status, before)) return undefined
      if (memo.has(uid) && memo.isNoOp(uid, intentOn(before), () => before, current.metadata.resourceVersion)) {
        return undefined
      }
      // The new value may have been worked out from the old one, as a count is.
      const part = parts.find((one) => contested?.has(one) && !jsonEqual(partOf(before, one), partOf(status, one)))
      if (part) throw new ConflictError(`Someone else changed status.${part} of ${describeObject(cache.kind, ref)}`)
      const draft = { ...current, status }
      sent = { before, status }
      return cache.kind.schema ? checkStatus(cache.kind, draft).then(() => draft) : draft
    }

    for (;;) {
      try {
        const written = await writer.rewritePrimary(reconcile, 'updateStatus', change)
        if (!sent) return
        // A status that the store keeps as it is needs no memo: comparing the two shows a no-op.
        if (jsonEqual(sent.status, statusOf(written))) return memo.forget(uid)
        return memo.remember(uid, intentOn(sent.before), statusOf(written), written.metadata.resourceVersion)
      } catch (error) {
        // This kind's own limit on a message is lower, and only a refusal tells.
        const longest = Math.max(
          0,
          ...conditions.map((one) => Buffer.byteLength(('message' in one && one.message) || '')),
        )
        limitBytes = Math.min(limitBytes, longest) >> 1
        const isAboutMessage =
          error instanceof InvalidError && error.causes.some(({ field = '' }) => /conditions.*message$/.test(field))
        if (!isAboutMessage || limitBytes < 32) throw error
      }
    }
  }
}

/** A status is made of its top-level fields and its conditions, which are named like `conditions/Ready`. */
function partNames(fields: object, conditions?: readonly { readonly type: string }[]): string[] {
  const names = Object.keys(fields).filter((name) => name !== 'conditions')
  for (const { type } of conditions ?? []) names.push(`conditions/${type}`)
  return names
}

/**
 * Only someone else's change to these parts is worth a reconcile. A trimmed object may hide them. The key keeps the
 * result, which would keep the whole reconcile alive if it were made inside `setStatus`.
 */
function selecting(parts: readonly string[]): Select {
  return (object) =>
    isTrimmed(object) ? object.metadata.resourceVersion : parts.map((part) => partOf(statusOf(object), part))
}

function partOf(status: Status, name: string): unknown {
  return ownValue(status, name) ?? status.conditions?.find(({ type }) => `conditions/${type}` === name)
}

/** The parts that others have changed since the reconcile began, as far as `current` and its earlier writes show. */
function foreignChanges(reconcile: Reconcile, current: StoredObject): ReadonlySet<string> | undefined {
  const known = reconcile.writes.lastWritten(reconcile.primaryCache, reconcile.ref) ?? reconcile.primary!
  if (known.metadata.resourceVersion !== current.metadata.resourceVersion && !isTrimmed(known)) {
    const [before, after] = [statusOf(known), statusOf(current)]
    for (const part of [...partNames(before, before.conditions), ...partNames(after, after.conditions)]) {
      if (!jsonEqual(partOf(before, part), partOf(after, part))) (reconcile.foreignStatus ??= new Set()).add(part)
    }
  }
  return reconcile.foreignStatus
}

function statusOf(object: StoredObject): Status {
  return (object as { status?: Status }).status ?? {}
}

function withCondition(
  list: readonly Condition[],
  { type, status: given, reason, message = '' }: ConditionInput,
  stamp: Pick<Condition, 'observedGeneration'>,
  clock: Clock,
  limitBytes: number,
): readonly Condition[] {
  const status = typeof given === 'boolean' ? (given ? 'True' : 'False') : given
  const old = list.find((condition) => condition.type === type)
  const lastTransitionTime = (old?.status === status && old.lastTransitionTime) || formatTimestamp(clock.now())
  const next = { type, status, reason, message: cut(message, limitBytes), lastTransitionTime, ...stamp }
  return old ? list.map((condition) => (condition === old ? next : condition)) : [...list, next]
}

/** Shortens a text to a length in UTF-8, between two characters. */
function cut(text: string, limitBytes: number): string {
  if (text.length * 3 <= limitBytes || Buffer.byteLength(text) <= limitBytes) return text.toWellFormed()
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(limitBytes - 3))
  return `${text.slice(0, read).toWellFormed()}...`
}

function checkCondition(condition: ConditionInput | ConditionRemoval): void {
  if ('remove' in condition) {
    if (condition.type && condition.remove) return
    throw new TypeError('To remove a condition, pass { type, remove: true }')
  }
  const { type, status, reason, message = '' } = condition
  if (!type || !reason) throw new TypeError('A condition needs a type and a reason')
  if (typeof message !== 'string') throw new TypeError(`The message of the condition ${type} must be a string`)
  if (![true, false, 'True', 'False', 'Unknown'].includes(status)) {
    throw new TypeError(`The status of the condition ${type} must be a boolean, "True", "False" or "Unknown"`)
  }
}
