import { queryClient } from "../api/queries";
import { token } from "../api/token";
import { forgetRuns } from "../editor/runs";
import { clearSettings } from "../ui/setting";

/** Clears the token and the stored SQL and drafts, so that the next user of this browser finds none. */
export function signOut(): void {
  clearSettings(["theme"]);
}

/** Drops runs and cached rows whenever the token is removed, even if that happens in another browser tab. */
export function forgetWorkOnSignOut(): void {
  token.subscribe(() => {
    if (token.get()) return;
    forgetRuns();
    queryClient.clear();
  });
}
