// Slips in a typed Service or Pod that would change the result without a word.
import { InvalidError, isRecord } from '@reconcilekit/core'
import type { Pod, Service } from '@reconcilekit/endpoints'

/** What the result depends on. In another letter case these would silently count as absent. */
export const fields = Object.entries({
  metadata: ['deletionTimestamp'],
  spec: [
    'selector',
    'type',
    'clusterIP',
    'ipFamilies',
    'ipFamilyPolicy',
    'trafficDistribution',
    'publishNotReadyAddresses',
    'nodeName',
    'hostname',
    'subdomain',
  ],
  'spec.ports': ['name', 'port', 'targetPort', 'protocol', 'appProtocol'],
  'spec.containers.ports': ['name', 'containerPort', 'protocol'],
  status: ['phase', 'podIP', 'podIPs.ip', 'conditions.type', 'conditions.status'],
}).flatMap(([parent, names]) => names.map((name) => `${parent}.${name}`))

const nestedFields = new Set(['namespace', 'labels', ...fields.map((path) => path.split('.')[1])])

export function checkService(service: Service): void {
  checkIndentation(service)
  const { spec } = service
  checkCase('spec.type', spec?.type, ['ExternalName'])
  checkCase('spec.clusterIP', spec?.clusterIP, ['None'])
  checkCase('spec.ipFamilyPolicy', spec?.ipFamilyPolicy, ['PreferDualStack', 'RequireDualStack'])
  checkCase('spec.trafficDistribution', spec?.trafficDistribution, ['PreferClose', 'PreferSameZone', 'PreferSameNode'])
}

export function checkPod(pod: Pod): void {
  checkIndentation(pod)
  checkCase('status.phase', pod.status?.phase, ['Succeeded', 'Failed'])
  const conditions = [pod.status?.conditions as unknown].flat().filter(isRecord)
  const ready = conditions.find(({ type }) => type === 'Ready')
  if (ready) checkCase("the Ready condition's status", ready.status, ['True'])
  else for (const { type } of conditions) checkCase("a condition's type", type, ['Ready'])
}

function checkIndentation(object: object): void {
  const stray = Object.keys(object).find((field) => nestedFields.has(field))
  if (stray) throw new InvalidError(`the field "${stray}" does not belong at the top of an object: indent it`)
}

function checkCase(where: string, value: unknown, words: readonly string[]): void {
  if (typeof value !== 'string') return
  const meant = words.find((word) => word !== value && word.toLowerCase() === value.toLowerCase())
  if (meant) throw new InvalidError(`${where} "${value}" must be spelled "${meant}"`)
}
