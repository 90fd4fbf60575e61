import { answer, api, ApiError, failureOfStatus, unreachable } from "./client";
import { authorizationOf, token } from "./token";
import type { Failure } from "./types";

/** Stores a file below Files. `fetch` cannot tell how far an upload has come, hence the older interface. */
export function upload(
  path: string,
  file: File,
  { replaces, signal, onProgress }: { replaces: boolean; signal: AbortSignal; onProgress: (bytes: number) => void },
): Promise<void> {
  const request = new XMLHttpRequest();
  request.open("PUT", `/api/v1/files/${path.split("/").map(encodeURIComponent).join("/")}`);
  request.setRequestHeader("Authorization", authorizationOf(token.get()));
  request.setRequestHeader("Content-Type", "application/octet-stream");
  if (!replaces) request.setRequestHeader("If-None-Match", "*");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded }) => onProgress(loaded);
  signal.addEventListener("abort", () => request.abort());
  return new Promise<void>((resolve, reject) => {
    request.onload = () => resolve();
    request.onerror = () => reject(new Error("The upload has failed."));
    request.onabort = () => reject(new DOMException("The upload was cancelled.", "AbortError"));
    request.send(file);
  })
    .catch(unreachable)
    .then(() => {
      if (request.status < 400) return;
      throw new ApiError(request.status, (request.response as Failure | null) ?? failureOfStatus(request.status));
    });
}

/** Has the browser save all rows of a query. */
export async function download(
  name: string,
  body: { sql: string; session?: string; search: string; for_spreadsheet: boolean },
): Promise<void> {
  const file = await answer(api.POST("/api/v1/downloads", { body, parseAs: "blob" }));
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name}.csv` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
