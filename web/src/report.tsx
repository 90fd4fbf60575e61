// The entry of the page that `mlv report --html` writes.
import { createRoot } from "react-dom/client";
import { type Saved, SavedReport } from "./quality/SavedReport";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";

const [root, data] = [document.getElementById("root"), document.getElementById("report")];
if (!root || !data) throw new Error("the page has no #root or no #report");
createRoot(root).render(<SavedReport {...(JSON.parse(data.textContent) as Saved)} />);
