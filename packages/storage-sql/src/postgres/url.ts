/**
 * Returns the URL without surrounding space. One that could be read in two ways is refused, since the driver would
 * take parts of a password for a host or a database, and name them in its errors.
 * @throws TypeError that quotes nothing of the URL.
 */
export function checkUrl(given: unknown): string {
  const url = typeof given === 'string' ? given.trim() : ''
  const [, authority = '', path = '', query = ''] = /^postgres(?:ql)?:\/\/([^/?]*)([^?]*)(.*)$/is.exec(url) ?? fail()
  const escaping = 'Percent-encode any @ : / ? # % = or space that is part of a name or a password'
  // The host may be left out, for a socket that the query names.
  const parses = URL.canParse(`postgres://${authority.replace(/@$/, '@host')}`)
  if (!parses || /[#\s]/.test(url) || /[@=:]/.test(path) || query.includes('@') || !decodes(url)) fail(escaping)
  if (/.[?;,]\w*password=/i.test(query)) fail('Join its parameters with &')
  return url
}

function decodes(url: string): boolean {
  try {
    decodeURIComponent(url)
    return true
  } catch {
    return false
  }
}

function fail(advice = 'It starts with postgres:// or postgresql://'): never {
  throw new TypeError(`The PostgreSQL URL must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE. ${advice}`)
}
