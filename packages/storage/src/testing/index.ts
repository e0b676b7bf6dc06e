export { type ConformanceOptions, testStorage } from './conformance.ts'
export { conformanceCrds, type ConformanceObject, Gadget, Widget } from './kinds.ts'
