import { makeSetting } from "../ui/setting";

export const token = makeSetting("token");

/** The token of a start-up link, or of its fragment. A plus sign in a token is not a space. */
export function findToken(link: string): string | undefined {
  const found = /#token=([^&]+)/.exec(link)?.[1];
  return found && (new URLSearchParams(`token=${found.replaceAll("+", "%2B")}`).get("token") ?? undefined);
}

/** Returns the Authorization header. Characters that a header cannot hold become "?", so the token is refused. */
export function authorizationOf(text: string): string {
  return `Bearer ${text.replace(/[^ -~]/g, "?")}`;
}

/** All tabs share the token, so an old link must not replace one that works. */
async function adopt(candidate: string): Promise<void> {
  if (token.get() && token.get() !== candidate) {
    const reply = await fetch("/api/v1/lake", { headers: { Authorization: authorizationOf(candidate) } }).catch(
      () => null,
    );
    if (!reply?.ok) return;
  }
  token.set(candidate);
}

/** Keeps the token out of the history, and out of links that are copied from the address bar. */
export async function takeTokenFromAddress(): Promise<void> {
  const found = findToken(location.hash);
  if (!found) return;
  history.replaceState(null, "", location.pathname + location.search);
  await adopt(found);
}
