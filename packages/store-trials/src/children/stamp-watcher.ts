import { hearStamps } from '../bench/latency.ts'
import { openStore } from '../store.ts'
import { report, store } from './parent.ts'

for await (const heard of hearStamps(await openStore(store))) report(heard)
