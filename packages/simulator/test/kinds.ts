import { defineKind } from '@reconcilekit/core'

interface Valued {
  spec: { value: string }
  status?: { seen?: string; checkedAt?: string }
}

const apiVersion = 'test.example.com/v1'
export const Source = defineKind<Valued>({ apiVersion, kind: 'Source', plural: 'sources' })
export const Copy = defineKind<Valued>({ apiVersion, kind: 'Copy', plural: 'copies' })

export const ref = (name = 'a') => ({ namespace: 'default', name })
export const valued = (value: string, name = 'a') => ({ metadata: ref(name), spec: { value } })
