import {
  AlreadyExistsError,
  ConflictError,
  type Draft,
  jsonEqual,
  type Kind,
  type Labels,
  NotFoundError,
  type ObjectMeta,
  type ObjectRef,
  type Storage,
  type Stored,
} from '@reconcilekit/core'
import { type EndpointPort, Endpoints, EndpointSlice, labelKeys } from '@reconcilekit/endpoints'
import { deriveSlices, publishedIps, readyIps, repairSubsets, type SliceContent } from './objects.ts'

const skipMirror = { 'endpointslice.kubernetes.io/skip-mirror': 'true' }
const touchAnnotation = 'reconcilekit/left-after'
const maxAttempts = 10

export interface Publication {
  readonly storage: Pick<Storage, 'get' | 'create' | 'update' | 'delete'>
  readonly ref: Required<ObjectRef>
  readonly ports: readonly EndpointPort[]
  readonly reconcilePorts: boolean
  /** Given the published addresses, gives those to publish, or undefined to write nothing. */
  readonly members: (published: readonly string[]) => Promise<readonly string[] | undefined>
  /** Leaves everything alone when the Endpoints do not exist. */
  readonly onlyIfPresent?: boolean
  /** Leaves everything alone unless the Endpoints or a slice list this address. */
  readonly onlyIfListed?: string
  /** Writes even what is right already, which fails any write that was prepared from an older list of leases. */
  readonly touch?: boolean
  readonly signal: AbortSignal | undefined
}

/** Brings the Endpoints and slices in line with the members, starting over when someone else wrote first. */
export async function publish(publication: Publication): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await publishOnce(publication)
    } catch (error) {
      const lostRace = [ConflictError, AlreadyExistsError, NotFoundError].some((type) => error instanceof type)
      if (!lostRace || attempt === maxAttempts) throw error
    }
  }
}

/** Each read comes before those that its write is derived from, so a write from stale data meets a conflict. */
async function publishOnce(publication: Publication): Promise<void> {
  const { storage, ref, signal } = publication
  // No Service has a dot in its name, so this is nobody's main slice.
  const extraRef = { ...ref, name: `${ref.name}.ipv6` }
  const [mainSlice, extraSlice] = await Promise.all(
    [ref, extraRef].map((slice) => storage.get(EndpointSlice, slice, { signal })),
  )
  const found = await storage.get(Endpoints, ref, { signal })
  if (!found && publication.onlyIfPresent) return
  const published = publishedIps(found?.subsets)
  // An earlier attempt may have written the Endpoints and not the slices.
  const listed = [...published, ...readyIps(mainSlice), ...readyIps(extraSlice)]
  if (publication.onlyIfListed && !listed.includes(publication.onlyIfListed)) return
  const ips = await publication.members(published)
  if (!ips) return

  const subsets = repairSubsets(found?.subsets, ips, publication)
  const stored = await save(publication, Endpoints, found, { ...ref, labels: skipMirror }, { subsets })

  const { main, extra } = deriveSlices(stored.subsets?.[0])
  // In this order, an address that moves between the two slices is always in one of them.
  if (extra) await saveSlice(publication, extraRef, extraSlice, extra)
  await saveSlice(publication, ref, mainSlice, main)
  if (!extra && extraSlice) await storage.delete(EndpointSlice, extraSlice.metadata, { signal })
}

async function saveSlice(
  publication: Publication,
  ref: ObjectRef,
  found: Stored<EndpointSlice> | undefined,
  content: SliceContent,
): Promise<void> {
  const { storage, signal } = publication
  const labels = { [labelKeys.serviceName]: publication.ref.name }
  if (!found || found.addressType === content.addressType) {
    await save(publication, EndpointSlice, found, { ...ref, labels }, content)
    return
  }
  // Kubernetes lets no slice change its family.
  await storage.delete(EndpointSlice, found.metadata, { signal })
  const metadata = { ...ref, labels: { ...found.metadata.labels, ...labels }, annotations: found.metadata.annotations }
  await save(publication, EndpointSlice, undefined, metadata, content)
}

/** Creates or updates an object unless it is right already. Other people's labels and annotations stay. */
async function save<T>(
  { storage, signal, touch }: Publication,
  kind: Kind<T>,
  found: Stored<T> | undefined,
  own: ObjectMeta & { readonly labels: Labels },
  content: object,
): Promise<Stored<T>> {
  if (!found) return storage.create(kind, { metadata: own, ...content } as Draft<T>, { signal })

  let metadata = { ...found.metadata, labels: { ...found.metadata.labels, ...own.labels } }
  const fields: Readonly<Record<string, unknown>> = found
  const isRight = Object.entries(content).every(([field, value]) => jsonEqual(fields[field] ?? [], value))
  if (isRight && jsonEqual(metadata.labels, found.metadata.labels)) {
    if (!touch) return found
    metadata = { ...metadata, annotations: { ...metadata.annotations, [touchAnnotation]: metadata.resourceVersion } }
  }
  return storage.update(kind, { ...found, ...content, metadata }, { signal })
}
