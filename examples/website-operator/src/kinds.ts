import type { Condition } from '@reconcilekit/controller'
import { defineKind } from '@reconcilekit/core'
import * as z from 'zod'

/** Only Kubernetes enforces `deploy/crd.yaml`, so the kind has a schema too. */
export const Website = defineKind({
  apiVersion: 'demo.example.com/v1',
  kind: 'Website',
  plural: 'websites',
  schema: z.object({
    spec: z.object({ html: z.string(), secretName: z.string().min(1) }),
    status: z.object({ conditions: z.custom<Condition[]>().optional() }).optional(),
  }),
})

type Strings = Record<string, string>

export interface Secret {
  data?: Strings
  /** Kubernetes turns it into `data`. Other stores keep it. */
  stringData?: Strings
}

export const Secret = defineKind<Secret>({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' })

export const ConfigMap = defineKind<{ data?: Strings }>({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' })

export const Service = defineKind<{ spec: { selector: Strings; ports: { port: number }[] } }>({
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
})
