import { ours } from '../workload.ts'
import { type Results, type Row, sectionsOf } from './results.ts'

const header = ['Measure', 'Figure', 'Beside', 'Its figure', 'Ratio', 'Target']

export function formatNumber(value: number): string {
  return value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  )
}

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(2)}×`
}

/** Markdown, with its columns lined up for a terminal. */
export function formatTables(results: Results): string {
  const { date, machine, load, rounds, scale } = results
  const sizes = scale === 1 ? '' : ` **Every size was multiplied by ${scale}, so the targets do not apply.**`
  return [
    `Measured on ${date}, on ${machine}. Rounds: ${rounds}. Load average before the run: ${load.toFixed(1)}.${sizes}`,
    ...sectionsOf(results).map(({ name, title, rows }) => `**${title}** (\`${name}\`)\n\n${table(rows.map(cells))}`),
  ].join('\n\n')
}

function cells({ label, unit, value, beside, other, ratio, atMost, met }: Row): string[] {
  const amount = (number: number): string => `${formatNumber(number)} ${unit}`.trim()
  const limit = atMost !== undefined && (beside ? `${atMost}×` : amount(atMost))
  return [
    label,
    amount(value),
    beside?.[0] === ours ? 'itself without' : (beside?.[0] ?? ''),
    other === undefined ? '' : amount(other),
    ratio === undefined ? '' : formatRatio(ratio),
    limit ? `≤ ${limit}, ${met ? 'met' : '**missed**'}` : '',
  ]
}

function table(rows: readonly string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]!.length)))
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`)
    .join('\n')
}
