import { expect, it } from 'vitest'
import { parseAddress } from './index.ts'

it.each([
  ['10.0.0.1', '10.0.0.1', 'IPv4'],
  ['224.0.1.1', '224.0.1.1', 'IPv4'],
  ['2001:0DB8:0:0:0:0:0:1', '2001:db8::1', 'IPv6'],
  ['2001:db8::1:1:1:1:1', '2001:db8:0:1:1:1:1:1', 'IPv6'],
  ['2001:0:0:1:0:0:0:1', '2001:0:0:1::1', 'IPv6'],
  ['64:ff9b::192.0.2.1', '64:ff9b::c000:201', 'IPv6'],
])('gives %s its canonical form', (text, ip, family) => {
  expect(parseAddress(text)).toEqual({ ip, family })
})

it.each([
  ['0.0.0.0', 'unspecified'],
  ['::', 'unspecified'],
  ['127.8.0.1', 'loopback'],
  ['0::1', 'loopback'],
  ['169.254.0.9', 'link-local'],
  ['febf::1', 'link-local'],
  ['224.0.0.5', 'link-local multicast'],
  ['ff12::1', 'link-local multicast'],
  ['::ffff:10.0.0.1', 'IPv4-mapped'],
  ['010.0.0.1', 'leading zeros'],
  ...['', '10.1', '0x0a.0.0.1', '10.0.0.256', ' 10.0.0.1', '10.0.0.1/8', '2001:db8::1%eth0'].map((ip) => [
    ip,
    'not an IP',
  ]),
  [7, 'must be a string'],
])('refuses %j as %s', (text, cause) => {
  expect(parseAddress(text)).toEqual({ problem: expect.stringContaining(cause) })
})

it('allows only the ranges that the policy names', () => {
  const allowed = (policy) => ['127.0.0.1', '::1', 'fe80::1', '0.0.0.0'].filter((ip) => parseAddress(ip, policy).ip)
  expect(allowed({ allowLoopback: true })).toEqual(['127.0.0.1', '::1'])
  expect(allowed({ allowLinkLocal: true })).toEqual(['fe80::1'])
})
