/** The samples of a Prometheus exposition, by series, such as `workqueue_depth{controller="a",name="a"}`. */
export function samplesOf(text) {
  const lines = text.split('\n').filter((line) => line && !line.startsWith('#'))
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ''), Number(line.split(' ').at(-1))]))
}

export const scrape = async (registry) => samplesOf(await registry.metrics())
