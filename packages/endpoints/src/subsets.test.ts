import { expect, it } from 'vitest'
import { repackSubsets } from './index.ts'

it('gives an address that is listed twice its first form on every port', () => {
  const [first, second] = ['node-a', 'node-b'].map((nodeName) => ({ ip: '10.0.0.1', nodeName }))
  const [a, b] = ['a', 'b'].map((name) => ({ name, port: 80, protocol: 'TCP' }))
  const repacked = repackSubsets([
    { addresses: [first], ports: [b] },
    { addresses: [second], ports: [a] },
  ])
  expect(repacked).toEqual([{ addresses: [first], ports: [a, b] }])
})
