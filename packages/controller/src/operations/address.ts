import { isIPv6 } from 'node:net'

export interface Address {
  /** Undefined for every address of the machine. */
  readonly host: string | undefined
  readonly port: number
}

const form = /^(?:\[(?<ipv6>.+)\]|(?<name>[\w.-]+))?:(?<port>\d{1,5})$/

/** @throws TypeError showing the forms that are allowed. */
export function parseAddress(text: string): Address {
  const { ipv6, name, port } = form.exec(text)?.groups ?? {}
  if (Number(port) <= 65_535 && (ipv6 === undefined || isIPv6(ipv6))) return { host: ipv6 ?? name, port: Number(port) }
  throw new TypeError(`listen must look like 127.0.0.1:8080, [::1]:8080 or :8080, got ${JSON.stringify(text)}`)
}

export function formatAddress({ host = '', port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`
}
