import { TerminalError } from '@reconcilekit/core'
import { expect, it } from 'vitest'
import { service } from '../../test/objects.ts'
import { frontendsOf, isLoopback } from './addresses.ts'

it('takes only literal loopback addresses', () => {
  const loopback = ['127.0.0.1', '127.8.9.10', '::1']
  const others = ['192.0.2.1', '2001:db8::1', '0.0.0.0', '::', '', 'localhost', '127.0.0.1.example', '127.1', undefined]
  expect([...loopback, ...others].filter(isLoopback)).toEqual(loopback)
})

it.for([
  [{ loadBalancerIP: '0.0.0.0' }, 'listens only on loopback, but loadBalancerIP is "0.0.0.0"'],
  [{ ports: [{ port: 53, nodePort: 30053, protocol: 'UDP' }] }, 'balances only TCP, but port 53 is UDP'],
  [{ ports: [{ port: 80 }] }, 'needs a nodePort from 1 to 65535, got undefined'],
  [{ ports: [{ port: 'http', nodePort: 30080 }] }, 'needs a port from 1 to 65535, got "http"'],
  [{ ports: null }, 'needs at least one port'],
  [{ loadBalancerSourceRanges: ['127.0.0.2/32'] }, 'cannot limit source ranges'],
  [{ sessionAffinity: 'ClientIP' }, 'has no session affinity'],
])('refuses %j for good', ([spec, problem]) => {
  expect(() => frontendsOf(service('web', spec))).toThrow(
    new TerminalError(`The loopback provider ${problem as string}`),
  )
})
