import { context, SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { InvalidError, TerminalError } from '@reconcilekit/core'
import { expect, it, onTestFinished } from 'vitest'
import { Bill, Order, rig } from '../../test/rig.ts'
import { controller } from '../index.ts'
import { tracing } from './index.ts'

function recorder({ register }) {
  const exporter = new InMemorySpanExporter()
  const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] })
  if (register) provider.register()
  onTestFinished(() => [trace, context].forEach((api) => api.disable()))
  const spans = () => exporter.getFinishedSpans().filter(({ name }) => !name.includes('orphaned'))
  const pathOf = (span) => {
    const parent = spans().find((one) => one.spanContext().spanId === span.parentSpanContext?.spanId)
    return parent ? `${pathOf(parent)} > ${span.name}` : span.name
  }
  return { provider, spans, paths: () => spans().map(pathOf) }
}

const billing = (reconcile) => controller({ name: 'billing', for: Order, writes: [Bill], reconcile })
const bill = ({ metadata, spec }, ctx) => ctx.apply(Bill, { metadata: { name: metadata.name }, spec })

it("makes each run a trace of its own, with its writes and the user's spans inside", async () => {
  const { spans, paths } = recorder({ register: true })
  const tracer = trace.getTracer('user')
  const t = rig()
  const reconcile = async (order, ctx) => {
    await tracer.startActiveSpan('charge', (span) => bill(order, ctx).finally(() => span.end()))
    await ctx.setStatus({ billed: true })
  }
  await tracer.startActiveSpan('never ended', async () => {
    await t.start(billing(reconcile), { observers: [tracing()] })
    await t.add(Order, 'tea')
  })

  expect(paths()).toEqual([
    'reconcile billing > charge > apply Bill',
    'reconcile billing > charge',
    'reconcile billing > updateStatus Order',
    'reconcile billing',
  ])
  expect(spans()[0].attributes).toMatchObject({ 'reconcilekit.object': 'Bill default/tea' })
  expect(spans()[3].parentSpanContext).toBeUndefined()
  expect(spans()[3].attributes).toMatchObject({
    'reconcilekit.key': 'default/tea',
    'reconcilekit.trigger.type': 'add',
    'reconcilekit.trigger.object': 'Order default/tea',
  })
})

it('keeps the writes of concurrent runs under their own run, with no context manager', async () => {
  const { provider, spans } = recorder({ register: false })
  const t = rig()
  for (const name of ['tea', 'milk']) await t.add(Order, name)
  await t.start(billing(bill), { observers: [tracing({ tracerProvider: provider })] })

  const traces = Map.groupBy(spans(), (span) => span.spanContext().traceId)
  const subjects = Array.from(traces.values(), (group) =>
    group.map(({ attributes }) => attributes['reconcilekit.object'] ?? attributes['reconcilekit.key']).join(),
  )
  expect(new Set(subjects)).toEqual(new Set(['Bill default/milk,default/milk', 'Bill default/tea,default/tea']))
})

it('marks failures by their type, and exports neither contents nor messages', async () => {
  const { spans } = recorder({ register: true })
  const t = rig()
  t.intercept('apply Bill', () => Promise.reject(new InvalidError('card: Invalid value: "4111-1111"')))
  const reconcile = (order, ctx) => bill(order, ctx).catch((error) => Promise.reject(new TerminalError(error.message)))
  await t.start(billing(reconcile), { observers: [tracing()] })
  await t.add(Order, 'tea', { card: '4111-1111' })

  expect(spans().map(({ status, attributes }) => [status.code, attributes['error.type']])).toEqual([
    [SpanStatusCode.ERROR, 'InvalidError'],
    [SpanStatusCode.ERROR, 'TerminalError'],
  ])
  const exported = spans().map(({ name, status, attributes, events }) => [name, status, attributes, events])
  expect(JSON.stringify(exported)).not.toContain('4111')
})
