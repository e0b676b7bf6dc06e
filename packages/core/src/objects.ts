import type { FrozenList, FrozenModel, ModelMark } from './model.ts'

/** A value that cannot be changed at any depth. */
export type Frozen<T> = T extends object
  ? keyof FrozenList<unknown> extends keyof T
    ? T
    : { readonly [K in keyof T]: Frozen<T[K]> }
  : T

/** A value that can be changed at any depth. */
export type Mutable<T> = T extends readonly (infer Item)[]
  ? '0' extends keyof T
    ? { -readonly [K in keyof T]: Mutable<T[K]> }
    : Mutable<Item>[]
  : T extends object
    ? { -readonly [K in keyof T]: Mutable<T[K]> }
    : T

/** A value with every field optional, at any depth. */
export type Sparse<T> = T extends readonly (infer Item)[]
  ? readonly Sparse<Item>[]
  : T extends object
    ? { readonly [K in keyof T]?: Sparse<T[K]> | undefined }
    : T

export type Labels = Readonly<Record<string, string>>

/** Names one object of a kind. An object's `metadata` is a valid reference to it. */
export interface ObjectRef {
  readonly name: string
  /** Absent for a cluster-scoped kind. */
  readonly namespace?: string | undefined
}

export interface OwnerReference {
  readonly apiVersion: string
  readonly kind: string
  readonly name: string
  readonly uid: string
  readonly controller?: boolean
  readonly blockOwnerDeletion?: boolean
}

/** A condition as Kubernetes' conventions store it. */
export interface Condition {
  readonly type: string
  readonly status: 'True' | 'False' | 'Unknown'
  readonly reason: string
  readonly message: string
  readonly lastTransitionTime: string
  readonly observedGeneration?: number
}

/** Metadata as a writer supplies it. */
export interface ObjectMeta {
  readonly name?: string
  /** A prefix from which the store makes a name, when `name` is absent. */
  readonly generateName?: string
  readonly namespace?: string | undefined
  readonly uid?: string
  readonly resourceVersion?: string
  readonly generation?: number
  readonly creationTimestamp?: string
  readonly deletionTimestamp?: string
  readonly deletionGracePeriodSeconds?: number
  readonly labels?: Labels | undefined
  readonly annotations?: Labels | undefined
  readonly ownerReferences?: readonly OwnerReference[]
  readonly finalizers?: readonly string[]
}

/** Metadata as a store returns it. */
export interface StoredMeta extends ObjectMeta {
  readonly name: string
  readonly uid: string
  readonly resourceVersion: string
  readonly creationTimestamp: string
}

/** What every stored object has, whole or trimmed. */
export interface StoredObject {
  readonly apiVersion: string
  readonly kind: string
  readonly metadata: StoredMeta
}

declare const input: unique symbol

/** Marks a type whose drafts may be an `Input`, which leaves out fields that have defaults. No object has this field. */
export interface InputMark<Input = unknown> {
  readonly [input]?: Input
}

/** The fields of a draft that leaves out defaults. `never` for a `T` that has none. */
export type InputBody<T> = keyof InputMark extends keyof T
  ? Frozen<ObjectBody<NonNullable<T[keyof InputMark & keyof T]>>>
  : never

/** The fields of `T` beside its type and metadata. */
export type ObjectBody<T> = {
  [K in keyof T as Exclude<K, keyof StoredObject | keyof ModelMark | keyof InputMark>]: T[K]
}

/** The type and metadata of an object that is to be written. */
export interface DraftHead {
  readonly apiVersion?: string
  readonly kind?: string
  readonly metadata: ObjectMeta & { readonly trimmed?: never }
}

/** Without the `| undefined`, which generated types refuse under `exactOptionalPropertyTypes`. */
export type ModelMeta = { [K in keyof StoredMeta]: NonNullable<StoredMeta[K]> }

/** What a stored `T` has beside `StoredObject`: under `plain` for most types, and under any other key for a `Model`. */
export interface StoredForms<T> {
  readonly plain: Frozen<ObjectBody<T>>
  readonly [model: number]: FrozenModel<
    ObjectBody<T> & Pick<T, keyof T & ('apiVersion' | 'kind')> & { metadata: ModelMeta }
  >
}

/**
 * The key of a `T` in `StoredForms`. While `T` is a type parameter, the compiler ignores a branch that is `any`. Generic
 * code therefore sees the plain form, which every `Draft<T>` accepts.
 */
// oxlint-disable-next-line no-explicit-any
export type StoredForm<T> = unknown extends T ? 'plain' : keyof ModelMark extends keyof T ? any : 'plain'

/** An object of type `T` as a store returns it. */
export type Stored<T> = StoredObject & StoredForms<T>[StoredForm<T>]

/** What a draft of a `T` has beside `DraftHead`: under `plain` for most types, and under any other key with defaults. */
export interface DraftForms<T> {
  readonly plain: Frozen<ObjectBody<T>>
  readonly [defaulted: number]: Frozen<ObjectBody<T>> | InputBody<T>
}

/** The key of a `T` in `DraftForms`. As with `StoredForm`, generic code sees the plain form. */
// oxlint-disable-next-line typescript/no-explicit-any
export type DraftForm<T> = unknown extends T ? 'plain' : keyof InputMark extends keyof T ? any : 'plain'

/** A whole object of type `T`, to be written. Its kind supplies `apiVersion`, `kind` and defaults. */
export type Draft<T> = DraftHead & DraftForms<T>[DraftForm<T>]

/** The fields of a `T` that one manager sets through `apply`. */
export type Applied<T> = DraftHead & Sparse<ObjectBody<T>>

/** A change to a value: any field of a map may be absent or `null`, and a list is given whole. */
export type MergePatch<T> = T extends readonly unknown[]
  ? Frozen<T>
  : T extends object
    ? { readonly [K in keyof T]?: MergePatch<T[K]> | null | undefined }
    : T

/** A JSON merge patch of a `T`, in which `null` removes a field. It cannot change the status. */
export type Patch<T> = (MergePatch<ObjectBody<T>> | MergePatch<InputBody<T>>) & {
  readonly metadata?: MergePatch<ObjectMeta> & { readonly trimmed?: never }
  readonly status?: never
}

/**
 * Part of an object; with no `T`, its metadata alone. Writing it back would erase the rest, so it is marked, and
 * writes refuse it. The mark is plain JSON in order to survive any copy.
 */
export type Trimmed<T = unknown> = Stored<T> & { readonly metadata: { readonly trimmed: true } }

/** Marks `part` as a trimmed form of `whole`, whose type and metadata it keeps unless it has metadata of its own. */
export function trim<T extends object>(whole: StoredObject, part: T): Trimmed<T> {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = whole.metadata
  const own = (part as { metadata?: ObjectMeta }).metadata
  const metadata: Record<string, unknown> = { ...(own || whole.metadata) }
  if (own && own !== whole.metadata) {
    metadata.name = name
    if (namespace !== undefined) metadata.namespace = namespace
    metadata.uid = uid
    metadata.resourceVersion = resourceVersion
    metadata.creationTimestamp = creationTimestamp
  }
  metadata.trimmed = true
  const trimmed = { ...part, apiVersion: whole.apiVersion, kind: whole.kind, metadata }
  return trimmed as unknown as Trimmed<T>
}

export function isTrimmed(object: { readonly metadata: ObjectMeta }): boolean {
  return 'trimmed' in object.metadata
}

/** The owner that controls an object, if one does. */
export function controllerOf(object: { readonly metadata: ObjectMeta }): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller)
}

/** The reference by which a child names `owner` as its controller. */
export function controllerReference({ apiVersion, kind, metadata }: StoredObject): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true, blockOwnerDeletion: true }
}
