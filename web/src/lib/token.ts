import { getStatus } from '../../../shared/api/status.ts';

// Local storage belongs to one origin, port included, so no other server on this host ever sees the token.
const KEY = 'rewindow.token';

const address = new URL(location.href);
const offered = address.searchParams.get('token');
if (offered !== null) {
  address.searchParams.delete('token');
  history.replaceState(null, '', address);
}

export const authorization = (token = localStorage.getItem(KEY)): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

/** Takes the token from the printed link. Any site can link here, so a wrong one must not replace the right one. */
export async function signIn(): Promise<void> {
  if (!offered || !/^[\w-]+$/.test(offered) || offered === localStorage.getItem(KEY)) return;
  const answer = await fetch(`/api${getStatus.path}`, { headers: authorization(offered) }).catch(() => undefined);
  if (answer?.ok) localStorage.setItem(KEY, offered);
}
