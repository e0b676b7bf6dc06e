import { stringifyJson } from '@reconcilekit/core'
import { isDnsLabel, isDnsSubdomain } from '@reconcilekit/core/adapter'
import { type AddressPolicy, type Family, parseAddress } from './address.ts'
import type { EndpointAddress, Pod, SliceEndpoint } from './kinds.ts'
import { ListMemo } from './memoize.ts'
import type { SkippedPod } from './plan.ts'
import { isFinished, isReady, podIPs, shapeProblem } from './pod.ts'
import { portResolver } from './ports.ts'
import { isText, type ServiceView } from './service.ts'
import { addressKey, type Listing } from './subsets.ts'

/**
 * A pod as one Service sees it in one family. Every field is fit to be written, but only as a copy, since later plans
 * use the same backend.
 */
export interface Backend extends Listing {
  readonly name: string
  /** Never empty. */
  readonly ips: readonly string[]
  readonly nodeName: string | undefined
  readonly serving: boolean
  readonly terminating: boolean
  /** What the last plan of slices made of it, and in which zone. */
  endpoint: SliceEndpoint | undefined
  zone: string | undefined
  /** While slices are planned: its group, until a slice takes it. */
  waitsIn: object | undefined
}

/** `null` leaves a pod out without a report. */
type Reading = Backend | SkippedPod | null

/** By Service, and then by a number that stands for the family and the address policy. */
const readers = new WeakMap<ServiceView, ((pods: readonly Pod[]) => readonly Reading[])[]>()

/** The API server's limit for one endpoint of a slice. */
const maxAddresses = 100

/** Reads the pods that a Service selects. Those that are finished or have no address yet are left out without a report. */
export function readBackends(
  service: ServiceView,
  pods: readonly Pod[],
  family: Family,
  policy: AddressPolicy | undefined,
): { backends: Backend[]; skipped: SkippedPod[] } {
  let known = readers.get(service)
  if (!known) readers.set(service, (known = []))
  const variant = (family === 'IPv4' ? 0 : 1) + (policy?.allowLoopback ? 2 : 0) + (policy?.allowLinkLocal ? 4 : 0)
  const backends: Backend[] = []
  const skipped: SkippedPod[] = []
  for (const reading of (known[variant] ??= podReader(service, family, { ...policy }))(pods)) {
    if (reading && 'reason' in reading) skipped.push({ ...reading })
    else if (reading) backends.push(reading)
  }
  return { backends, skipped }
}

function podReader(
  service: ServiceView,
  family: Family,
  policy: AddressPolicy,
): (pods: readonly Pod[]) => readonly Reading[] {
  const resolvePorts = portResolver(service.ports)

  function read(pod: Pod): Backend | string | null {
    if (isFinished(pod)) return null
    const malformed = shapeProblem(pod)
    if (malformed) return malformed
    const ips = addressesOf(pod, family, policy)
    if (!ips && service.familyAssumed && podIPs(pod).length > 0) {
      return 'it has no IPv4 address, and its Service does not ask for IPv6 in spec.ipFamilies'
    }
    if (typeof ips !== 'object') return ips ?? null

    const hostname = (pod.spec?.subdomain === service.name && pod.spec.hostname) || undefined
    if (hostname && !isText(hostname, isDnsLabel)) return `spec.hostname ${stringifyJson(hostname)} is not a DNS label`
    const nodeName = pod.spec?.nodeName || undefined
    if (nodeName && !isText(nodeName, isDnsSubdomain))
      return `spec.nodeName ${stringifyJson(nodeName)} is not a node's name`
    const portSet = resolvePorts(pod)
    if (typeof portSet === 'string') return portSet

    const { name = '', uid, deletionTimestamp } = pod.metadata!
    const { namespace } = service
    const targetRef = uid ? { kind: 'Pod', namespace, name, uid } : { kind: 'Pod', namespace, name }
    const address: EndpointAddress = { ip: ips[0]!, targetRef, hostname, nodeName }
    const key = addressKey(address.ip, targetRef)
    const serving = isReady(pod)
    const terminating = Boolean(deletionTimestamp)
    const ready = service.publishNotReady || (serving && !terminating)
    return {
      key,
      address,
      portSet,
      ready,
      name,
      ips,
      nodeName,
      serving,
      terminating,
      endpoint: undefined,
      zone: undefined,
      waitsIn: undefined,
    }
  }

  function readSelected(pod: Pod): Reading | undefined {
    const result = service.selects(pod) ? read(pod) : undefined
    return typeof result === 'string' ? { pod: String(pod.metadata?.name ?? ''), reason: result } : result
  }

  const memo = new ListMemo<Pod, Reading>()
  return (pods) => memo.map(pods, readSelected)
}

/** The pod's usable addresses of one family. Failing that, what is wrong with another of its addresses, if anything. */
function addressesOf(pod: Pod, family: Family, policy: AddressPolicy | undefined): string[] | string | undefined {
  const ips: string[] = []
  let problem: string | undefined
  for (const { ip } of podIPs(pod)) {
    // Once an IPv4 address is found, IPv6 text is not worth parsing.
    if (family === 'IPv4' && ips.length > 0 && String(ip).includes(':')) continue
    const parsed = parseAddress(ip, policy)
    problem ??= parsed.problem
    if (parsed.family === family && !ips.includes(parsed.ip)) ips.push(parsed.ip)
    if (ips.length > maxAddresses) return `it has more than ${maxAddresses} ${family} addresses`
  }
  return ips.length > 0 ? ips : problem
}
