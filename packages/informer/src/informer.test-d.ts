import { defineKind, type Storage, type Stored, type Trimmed } from '@reconcilekit/core'
import { expectTypeOf, it } from 'vitest'
import { type Informer, informer } from './index.ts'

interface Order {
  spec: { item: string }
}
const Order = defineKind<Order>({ apiVersion: 'shop.example.com/v1', kind: 'Order', plural: 'orders' })
declare const storage: Storage

it('types the cache by what it keeps', () => {
  const whole = informer(Order, { storage, indexes: { item: (order) => [order.spec.item] } })
  expectTypeOf(whole).toEqualTypeOf<Informer<Stored<Order>>>()
  expectTypeOf(informer(Order, { storage, metadataOnly: true })).toEqualTypeOf<Informer<Trimmed>>()
  const part = informer(Order, {
    storage,
    transform: (order) => ({ item: order.spec.item }),
    indexes: { item: (order) => [order.item] },
  })
  expectTypeOf(part).toEqualTypeOf<Informer<Trimmed<{ item: string }>>>()
})

it('gives each event its own argument', () => {
  const orders = informer(Order, { storage })
  orders.on('update', ({ old }) => expectTypeOf(old).toEqualTypeOf<Stored<Order>>())
  orders.on('add', ({ old }) => expectTypeOf(old).toBeUndefined())
  orders.on('error', (error) => expectTypeOf(error).toEqualTypeOf<Error>())
})
