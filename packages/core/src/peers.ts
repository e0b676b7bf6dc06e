/**
 * Loads an optional peer dependency, as in `importPeer('pg', 'PostgreSQL', () => import('pg'))`.
 * @throws Error that says what to install.
 */
export async function importPeer<Module>(name: string, purpose: string, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error
    throw new Error(`${purpose} needs the package ${name}. Install it with: npm install ${name}`, { cause: error })
  }
}
