import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Cut, RelayedRequest, RuleOptions, Rules } from './relay-rules.ts'

export interface Hold extends RuleOptions {
  readonly released: Promise<void>
}

/** Passes on the body of a response, subject to holds and cuts, including those added while it flows. */
export async function relayBody(
  request: RelayedRequest,
  from: IncomingMessage,
  to: ServerResponse,
  rules: { readonly holds: Rules<Hold>; readonly cuts: Rules<Cut> },
): Promise<void> {
  const passedUnder = new Map<Cut, Buffer>()
  const write = (bytes: Buffer): Promise<unknown> => new Promise((resolve) => to.write(bytes, resolve))

  for await (const chunk of from as AsyncIterable<Buffer>) {
    for (let hold; (hold = rules.holds.take(request));) await hold.released
    let keep = -1
    const cut = rules.cuts.take(request, (candidate) => {
      const before = passedUnder.get(candidate) ?? Buffer.alloc(0)
      const passed = Buffer.concat([before, chunk])
      passedUnder.set(candidate, passed)
      const end = endOfCut(candidate, passed)
      if (end !== undefined) keep = Math.max(0, end - before.length)
      return end !== undefined
    })
    await write(cut ? chunk.subarray(0, keep) : chunk)
    if (cut?.cleanly) break
    if (cut) throw new Error('The relay cut the response')
  }
  to.end()
}

function endOfCut({ after }: Cut, passed: Buffer): number | undefined {
  if (typeof after === 'number') return passed.length >= after ? after : undefined
  const start = passed.indexOf(after)
  return start < 0 ? undefined : start + Buffer.byteLength(after)
}
