// Reduces outputs to what two correct controllers agree on: no order, generated names, managed-by value or times.
// It uses nothing from the package, so that a fault there cannot cancel itself out.

const byJson = (list) =>
  (list ?? [])
    .map((item) => [JSON.stringify(item), item])
    .sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0))
    .map(([, item]) => item)

/** Sorts keys and lists at every depth, and drops what is null, undefined or an empty list. */
function canonical(value) {
  if (Array.isArray(value)) return byJson(value.map(canonical))
  if (typeof value !== 'object') return value
  const fields = Object.entries(value).filter(([, part]) => part != null && !(Array.isArray(part) && !part.length))
  return Object.fromEntries(fields.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, part]) => [key, canonical(part)]))
}

function sharedMetadata({ namespace, labels, annotations, ownerReferences }) {
  const { 'endpoints.kubernetes.io/last-change-trigger-time': _, ...others } = annotations ?? {}
  const masked = Object.entries(labels ?? {}).map(([key, value]) => [
    key,
    /^endpoint(s|slice)\.kubernetes\.io\/managed-by$/.test(key) ? 'some controller' : value,
  ])
  return { namespace, labels: Object.fromEntries(masked), annotations: others, ownerReferences }
}

/** Null for an absent object. */
export function normaliseEndpoints(endpoints) {
  if (!endpoints) return null
  return canonical({ name: endpoints.metadata.name, ...sharedMetadata(endpoints.metadata), subsets: endpoints.subsets })
}

export function normaliseSlices(slices) {
  return canonical(
    (slices ?? []).map(({ metadata, addressType, endpoints, ports }) => ({
      ...sharedMetadata(metadata),
      addressType,
      endpoints,
      ports,
    })),
  )
}
