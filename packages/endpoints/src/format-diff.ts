import type { Destination, EndpointsDiff } from './diff.ts'
import type { EndpointPort } from './kinds.ts'

/** One line for each change, such as `~ 10.0.0.1 (web-0) not ready -> ready`. Empty when nothing changed. */
export function formatDiff({ added, removed, readinessChanged, portsChanged }: EndpointsDiff): string {
  return [
    ...added.map((after) => `+ ${label(after)} ${state(after)} on ${ports(after)}`),
    ...removed.map((before) => `- ${label(before)}`),
    ...readinessChanged.map(({ before, after }) => `~ ${label(after)} ${state(before)} -> ${state(after)}`),
    ...portsChanged.map(({ before, after }) => `~ ${label(after)} ${ports(before)} -> ${ports(after)}`),
  ].join('\n')
}

function label({ ip, target }: Destination): string {
  return target ? `${ip} (${target})` : ip
}

function state({ ready, serving, terminating }: Destination): string {
  const notes = [
    ...(terminating ? ['terminating'] : []),
    ...(serving === ready ? [] : [serving ? 'serving' : 'not serving']),
  ]
  return `${ready ? 'ready' : 'not ready'}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`
}

function ports(destination: Destination): string {
  return destination.ports.map(formatPort).join(', ') || 'no ports'
}

function formatPort({ name, port, protocol, appProtocol }: EndpointPort): string {
  return `${name ? `${name}:` : ''}${port ?? '*'}/${protocol || 'TCP'}${appProtocol ? ` (${appProtocol})` : ''}`
}
