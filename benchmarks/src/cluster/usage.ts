// What the kernel and the API server say that a controller has used.
import { readFileSync } from 'node:fs'
import type { Kubernetes } from '@reconcilekit/test-servers'
import { megabyte } from '../meters.ts'

/** Linux reports CPU time to programs in hundredths of a second. */
const ticksPerSecond = 100

export function cpuSeconds(pid: number): number {
  const afterName = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ')
  return (Number(afterName[11]) + Number(afterName[12])) / ticksPerSecond
}

export function peakRssMB(pid: number): number {
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) * 1024) / megabyte
}

/** Requests to change Endpoints or slices so far, refused ones included. */
export async function writesReceived({ request }: Kubernetes): Promise<number> {
  const metrics = await request<string>('GET', '/metrics')
  const series = /^apiserver_request_total\{.*resource="endpoint(?:s|slices)".*verb="(?!GET|LIST|WATCH)\w+".* (\S+)$/gm
  return Array.from(metrics.matchAll(series)).reduce((sum, [, count]) => sum + Number(count), 0)
}
