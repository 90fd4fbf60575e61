import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries";
import { takeTokenFromAddress } from "./api/token";
import { App } from "./shell/App";
import { forgetWorkOnSignOut } from "./shell/signOut";
import { applyTheme } from "./shell/theme";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./shell/shell.css";

applyTheme();
void takeTokenFromAddress();
// A link that differs only in its fragment does not load the page again.
addEventListener("hashchange", () => void takeTokenFromAddress());
forgetWorkOnSignOut();

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");
createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
