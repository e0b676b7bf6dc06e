import { ours } from '../workload.ts'
import { type Results, type Row, sectionsOf } from './results.ts'
import { formatRatio } from './tables.ts'

const [width, margin, barsLeft, barsWidth, lineHeight] = [860, 16, 430, 350, 24]
const colors = { met: '#2a78b5', missed: '#c8501e', ink: '#1f2328', faint: '#8c959f' }

/** An SVG with a bar for each target that is a ratio to another program. */
export function drawChart(results: Results): string {
  const isCharted = ({ of, ratio, atMost }: Row): boolean =>
    of[0] === ours && ratio !== undefined && atMost !== undefined
  const sections = sectionsOf(results)
    .map(({ title, rows }) => ({ title, rows: rows.filter(isCharted) }))
    .filter(({ rows }) => rows.length > 0)
  const longest = Math.max(1, ...sections.flatMap(({ rows }) => rows.flatMap(({ ratio, atMost }) => [ratio!, atMost!])))
  const xOf = (ratio: number): number => Math.round(barsLeft + (ratio / longest) * barsWidth)

  let y = lineHeight
  const text = (x: number, content: string, more = ''): string => `<text x="${x}" y="${y}"${more}>${content}</text>`
  const upright = (x: number, reach: number, color: string): string =>
    `<rect x="${x - 1}" y="${y - 5 - reach}" width="2" height="${2 * reach}" fill="${color}"/>`
  const parts = [
    text(margin, 'Cost as a share of the other program’s (grey bar). Shorter is better; a black tick is the target.'),
  ]
  for (const { title, rows } of sections) {
    y += lineHeight * 1.5
    parts.push(text(margin, title, ' font-weight="bold"'))
    for (const { label, beside, ratio, atMost, met } of rows) {
      y += lineHeight
      const bar = (length: number, height: number, fill: string): string =>
        `<rect x="${barsLeft}" y="${y - 5 - height / 2}" width="${xOf(length) - barsLeft}" height="${height}" ${fill}/>`
      parts.push(
        text(margin, `${label}, beside ${beside![0]}`),
        bar(1, 16, `fill="${colors.faint}" fill-opacity="0.3"`),
        bar(ratio!, 10, `fill="${met ? colors.met : colors.missed}"`),
        upright(xOf(atMost!), 10, colors.ink),
        text(width - margin, formatRatio(ratio!), ' text-anchor="end"'),
      )
    }
  }
  const size = `width="${width}" height="${y + margin}"`
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="${colors.ink}">`,
    `<rect ${size} fill="#fff"/>`,
    ...parts,
    '</svg>\n',
  ].join('\n')
}
