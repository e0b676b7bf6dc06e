import { readFileSync } from 'node:fs'

/** One TypeScript file made from a page. */
export interface Sample {
  readonly file: string
  readonly code: string
  /** False for one that needs a cluster or never ends. It is still compiled. */
  readonly runs: boolean
}

/**
 * Each `ts` block of a Markdown page is a program. Words after `ts` change that: `continued` adds the block to the one
 * before, `file=NAME` lets later blocks import it, and `no-run` only compiles it.
 */
export function samplesIn(page: string): Sample[] {
  const samples: Sample[] = []
  const blocks = readFileSync(page, 'utf8').matchAll(/^ *```(?:ts|typescript)\b(.*)\n([^]*?)^ *```$/gm)
  for (const [, info = '', text = ''] of blocks) {
    const words = info.split(' ')
    const before = words.includes('continued') ? samples.pop() : undefined
    const code = (before?.code ?? '') + text
    const fallback = `sample-${samples.length + 1}${code.includes("from 'vitest'") ? '.test' : ''}.ts`
    const file = /file=(\S+)/.exec(info)?.[1] ?? fallback
    samples.push({ file, code, runs: !words.includes('no-run') && (before?.runs ?? true) })
  }
  return samples
}
