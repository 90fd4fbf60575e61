import { hasStatus } from "../api/client";
import { useLake } from "../api/live";
import { token } from "../api/token";
import { useStore } from "../ui/store";
import { Loaded } from "../ui/states";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

export function App() {
  const currentToken = useStore(token);
  const lake = useLake();
  if (!currentToken || hasStatus(lake.error, 401)) return <SignIn wasRefused={currentToken !== ""} />;
  return <Loaded query={lake}>{({ name }) => <Shell lakeName={name} />}</Loaded>;
}
