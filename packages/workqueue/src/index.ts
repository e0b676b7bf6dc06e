export type { KeyStatus, QueueStats, Result, Workqueue, WorkqueueOptions } from './api.ts'
export { workqueue } from './workqueue.ts'
