import type { Container, EndpointPort, Pod } from './kinds.ts'

type ContainerPort = NonNullable<Container['ports']>[number]

/** A Service's port. `target` is a number, or the name of a container port. */
export interface PortRule {
  readonly name: string
  readonly protocol: string
  readonly appProtocol: string | undefined
  readonly target: number | string
}

/** The ports on which a pod serves a Service. */
export interface PortSet {
  readonly key: string
  readonly ports: readonly EndpointPort[]
}

/** Undefined unless `value` is a port number, which may have been typed in quotes. */
export function portNumber(value: unknown): number | undefined {
  const port = typeof value === 'string' && /^[1-9]\d*$/.test(value) ? Number(value) : value
  return typeof port === 'number' && Number.isInteger(port) && port >= 1 && port <= 65535 ? port : undefined
}

/** Equal for ports that differ only in defaults. */
export function portKey({ name, protocol, port, appProtocol }: EndpointPort): string {
  return `${name ?? ''} ${port ?? ''} ${protocol || 'TCP'} ${appProtocol ?? ''}`
}

/** Equal for the same ports in any order. */
export function portSetKey(ports: readonly EndpointPort[]): string {
  return ports.length === 1 ? portKey(ports[0]!) : ports.map(portKey).sort().join()
}

/** Pods that each have ports of their own must not make a Service remember more and more. */
const maxRememberedSets = 256

/** Returns a function from a pod to its ports, or to what is wrong with them. */
export function portResolver(rules: readonly PortRule[]): (pod: Pod) => PortSet | string {
  const sets = new Map<string, PortSet>()
  const named = rules.filter((rule) => typeof rule.target === 'string')
  return (pod) => {
    let signature = ''
    for (const rule of named) {
      const found = findPort(pod, rule)
      if (found && !portNumber(found.containerPort)) return `the container port "${rule.target}" must be 1 to 65535`
      signature += `${found?.containerPort ?? ''},`
    }
    let set = sets.get(signature)
    if (!set && sets.size >= maxRememberedSets) sets.clear()
    if (!set) sets.set(signature, (set = resolve(pod, rules)))
    return set
  }
}

function resolve(pod: Pod, rules: readonly PortRule[]): PortSet {
  const ports = rules.flatMap((rule) => {
    const { name, protocol, appProtocol, target } = rule
    const port = portNumber(typeof target === 'number' ? target : findPort(pod, rule)?.containerPort)
    return port ? [{ name, protocol, port, ...(appProtocol && { appProtocol }) }] : []
  })
  return { key: portSetKey(ports), ports }
}

/** A pod's named ports, in the order in which they are searched. An init container serves only if it keeps running. */
export function namedPorts(spec: Pod['spec']): ContainerPort[] {
  const named: ContainerPort[] = []
  for (const container of spec?.containers ?? []) addNamedPorts(named, container)
  for (const container of spec?.initContainers ?? []) {
    if (container.restartPolicy === 'Always') addNamedPorts(named, container)
  }
  return named
}

function addNamedPorts(named: ContainerPort[], { ports }: Container): void {
  for (const port of ports ?? []) if (port.name) named.push(port)
}

function findPort({ spec }: Pod, rule: PortRule): ContainerPort | undefined {
  return namedPorts(spec).find(({ name, protocol }) => name === rule.target && (protocol || 'TCP') === rule.protocol)
}
