import { formatFieldSelector, formatLabelSelector, parseFieldSelector } from '@reconcilekit/core/adapter'
import type { Dependent, Subject } from './subjects.ts'

/** Human-readable names of what a key depends on. */
export function describeDependencies(
  dependent: Dependent | undefined,
): Record<'dependencies' | 'reads' | 'writes', string[]> {
  const [all, reads, writes] = [new Set<string>(), new Set<string>(), new Set<string>()]
  for (const { subject } of dependent?.dependencies ?? []) {
    const name = describe(subject)
    all.add(name)
    if (subject.sort === 'write') writes.add(name)
    else reads.add(name)
  }
  return { dependencies: [...all], reads: [...reads], writes: [...writes] }
}

function describe(subject: Subject): string {
  const { kind, collection } = subject.index.cache
  if (subject.sort === 'kind') return `whether ${collection} are served`
  if (subject.sort === 'children') return `its own ${collection}`
  if (!subject.selector) return `${kind.kind} ${subject.id}`
  const { filter, namespace, labels, index } = subject.selector
  const fields = parseFieldSelector(filter.fields)
  let description = `all ${collection}`
  if (namespace !== undefined) description += ` in ${namespace}`
  if (labels.length > 0) description += ` labelled ${formatLabelSelector(labels)}`
  if (fields.length > 0) description += ` where ${formatFieldSelector(fields)}`
  if (index) description += ` with ${index.value} in the index ${index.name}`
  return description
}
