export { operations, type OperationsOptions } from './operations.ts'
