import { queryClient } from "../api/queries";
import { token } from "../api/token";
import { forgetRuns } from "../editor/runs";
import { clearSettings } from "../ui/setting";

/** The next user of this browser must find no SQL, drafts or rows. */
export function signOut(): void {
  clearSettings(["theme"]);
}

/** Also in the browser's other tabs, which hear only that the token has gone. */
export function forgetWorkOnSignOut(): void {
  token.subscribe(() => {
    if (token.get()) return;
    forgetRuns();
    queryClient.clear();
  });
}
