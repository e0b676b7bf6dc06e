import { inspect } from 'node:util'
import { expect, it } from 'vitest'
import { postgresStorage } from '../index.ts'
import { checkUrl } from './url.ts'

it.each([
  'postgres://ada:hunter2@db.invalid:port/shop',
  'postgres://ada:hunter2',
  'postgres://ada:12/hunter2@db.invalid/shop',
  'postgres://ada:12?hunter2@db.invalid/shop',
  'postgres://ada:12#hunter2@db.invalid/shop',
  'postgres://ada:hunter2%@db.invalid/shop',
  'postgres://ada:hunter2%ff@db.invalid/shop',
  'postgres://ada:hunter2 x@db.invalid/shop',
  'postgres://ada:hunter2@[::1/shop',
  'postgres://db.invalid/shop&password=hunter2',
  'postgres://db.invalid/shop?user=ada;password=hunter2',
  'postgres://db.invalid/shop?sslrootcert=ca.pem?password=hunter2',
  'postgres:///ada:hunter2@db.invalid',
  'postgres:/ada:hunter2@db.invalid',
  '"postgres://ada:hunter2@db.invalid"',
  'mysql://ada:hunter2@db.invalid/shop',
  'ada:hunter2@db.invalid/shop',
  'host=db.invalid password=hunter2',
  '',
])('refuses %j without quoting it', (url) => {
  let error
  try {
    checkUrl(url)
  } catch (thrown) {
    error = thrown
  }
  expect(error.message).toMatch(/^The PostgreSQL URL must look like/)
  expect(inspect(error, { showHidden: true, depth: null })).not.toContain('hunter2')
})

it.each([
  'postgresql://ada:p%2F%40ss@[::1]:5432/shop?sslmode=verify-full',
  'postgres://ada:p@ss=:@db.invalid/shop',
  'postgres://ada:pass@/shop?host=/run/postgresql',
  'postgres:///shop',
  'postgres:///shop?password=a;b&sslpassword=c',
])('accepts %s, also as read from a file', (url) => {
  expect(checkUrl(`\ufeff${url}\r\n`)).toBe(url)
})

it('needs exactly one of a URL and a real pool', async () => {
  await expect(postgresStorage({})).rejects.toThrow('Give either a url or a pool')
  await expect(postgresStorage({ url: '', pool: {} })).rejects.toThrow('Give either a url or a pool')
  await expect(postgresStorage({ pool: { query() {} } })).rejects.toThrow('pool must be a Pool')
})
