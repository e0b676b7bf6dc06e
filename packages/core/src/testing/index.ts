export { type FakeClock, fakeClock } from './fake-clock.ts'
export { type LogEntry, type RecordingLogger, recordingLogger } from './recording-logger.ts'
export { seededRandom } from './seeded-random.ts'
