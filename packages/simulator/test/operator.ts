// An operator that uses all of the controller's writing tools, and a history that is hard on each of them.
import { controller } from '@reconcilekit/controller'
import { controllerOf, defineKind, modify } from '@reconcilekit/core'
import { Cloud } from './cloud.ts'
import { ref, Source, valued } from './kinds.ts'

const apiVersion = 'test.example.com/v1'
export const Site = defineKind({ apiVersion, kind: 'Site', plural: 'sites' })
export const Page = defineKind({ apiVersion, kind: 'Page', plural: 'pages' })

const operator = ({ outside }) =>
  controller({
    name: 'sites',
    for: Site,
    reads: [Source],
    writes: [Page],
    finalizer: { name: 'test.example.com/bucket', cleanup: ({ metadata }) => outside.remove(metadata.uid) },
    async reconcile({ metadata, spec }, ctx) {
      const text = ctx.get(Source, { name: spec.source })?.spec.value
      await outside.ensure(metadata.uid, text ?? 'empty')
      const pages = text === undefined ? [] : spec.pages
      for (const page of pages) {
        await ctx.apply(Page, { metadata: { name: `${metadata.name}-${page}` }, spec: { text, theme: spec.theme } })
      }
      await ctx.prune(Page)
      const ready = { type: 'Ready', status: text !== undefined, reason: text ? 'Published' : 'SourceMissing' }
      await ctx.setStatus({ pages: pages.length, conditions: [ready] })
      ctx.event({ reason: ready.reason, message: `${pages.length} pages` })
    },
  })

const site = (name, spec) => ({ metadata: ref(name), spec: { source: 'a', ...spec } })

/** Changes an object if it is there, since a child may not be yet. */
const edit =
  (kind, name, change) =>
  ({ storage, get }) =>
    get(kind, ref(name)) && modify(storage, kind, ref(name), (object) => (change(object), object))

const remove =
  (kind, name) =>
  ({ storage, get }) =>
    get(kind, ref(name)) && storage.delete(kind, ref(name))

export const operatorScenario = {
  outside: (environment) => new Cloud(environment),
  controllers: (host) => [operator(host)],
  setup: ({ seed }) =>
    seed(Site, site('shop', { pages: ['home', 'cart'], theme: 'dark' }), site('blog', { pages: ['home'] })),
  steps: {
    'the text appears': ({ seed }) => seed(Source, valued('hello')),
    'a page is added': edit(Site, 'shop', ({ spec }) => spec.pages.push('sale')),
    'it is dropped again': edit(Site, 'shop', ({ spec }) => spec.pages.pop()),
    'the theme is unset': edit(Site, 'shop', ({ spec }) => delete spec.theme),
    'someone edits a page': edit(Page, 'shop-home', ({ spec }) => (spec.text = 'defaced')),
    'someone deletes a page': remove(Page, 'shop-cart'),
    'someone wipes the status': ({ storage, get }) =>
      storage.updateStatus(Site, { ...get(Site, ref('shop')), status: {} }),
    'the blog is deleted': remove(Site, 'blog'),
    async 'the blog comes back'({ storage, get, until }) {
      await until(() => !get(Site, ref('blog')))
      await storage.create(Site, site('blog', { pages: ['home', 'about'] }))
    },
    'a third site is made': ({ storage }) => storage.create(Site, site('wiki', { pages: ['home'] })),
    'and deleted': remove(Site, 'wiki'),
    'the text changes': ({ seed }) => seed(Source, valued('bye')),
    'and changes back': ({ seed }) => seed(Source, valued('hello')),
  },
  invariants: {
    'every bucket has a Site': ({ list, outside }) =>
      [...outside.buckets.keys()].every((uid) => list(Site).some(({ metadata }) => metadata.uid === uid)),
    'every Page has a controller': ({ list }) => list(Page).every(controllerOf),
  },
}
