import { type DeleteTarget, type Draft, ForbiddenError, type Kind } from '@reconcilekit/core'
import type { PlannedWrite } from './plan.ts'

/** A `Storage` fits, and so does the `ctx` of a controller that writes the kind. */
export interface Writer<T> {
  create(kind: Kind<T>, object: Draft<T>): Promise<unknown>
  update(kind: Kind<T>, object: Draft<T>): Promise<unknown>
  delete(kind: Kind<T>, target: DeleteTarget): Promise<void>
}

/**
 * Sends a plan's writes in order, and throws the first failure. A create that a terminating namespace refuses ends
 * the plan without an error: everything in that namespace is about to be deleted.
 */
export async function sendWrites<T>(
  writer: NoInfer<Writer<T>>,
  kind: Kind<T>,
  writes: readonly NoInfer<PlannedWrite<T>>[],
): Promise<void> {
  try {
    for (const write of writes) {
      await (write.verb === 'delete' ? writer.delete(kind, write.target) : writer[write.verb](kind, write.object))
    }
  } catch (error) {
    if (!(error instanceof ForbiddenError && error.reason === 'NamespaceTerminating')) throw error
  }
}
