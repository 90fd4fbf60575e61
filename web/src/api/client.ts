import createClient from "openapi-fetch";
import type { paths } from "./schema";
import { authorizationOf, token } from "./token";
import type { ErrorDetail, Failure } from "./types";

export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    request.headers.set("Authorization", authorizationOf(token.get()));
  },
});

/** An error response from the server. `status` is 0 if there was no response. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly failure: Failure,
  ) {
    super(failure.error.message);
  }
}

export function describeError(error: Error): ErrorDetail {
  return error instanceof ApiError ? error.failure.error : { code: "", message: error.message };
}

export function hasStatus(error: Error | null, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** Whether the server could not be reached, which a proxy in between says with one of these statuses. */
export function isUnreachable(error: Error | null): boolean {
  return [0, 502, 503, 504].some((status) => hasStatus(error, status));
}

export function unreachable(cause: unknown): never {
  if (cause instanceof DOMException && cause.name === "AbortError") throw cause;
  const error = {
    code: "",
    message: "The server does not answer.",
    hint: "It may be restarting. If this lasts, ask whoever runs it.",
  };
  throw new ApiError(0, { error });
}

/** The failure to report for a response that is not the server's JSON, such as a proxy's own error page. */
export function failureOfStatus(status: number): Failure {
  return { error: { code: "", message: `The server answered with status ${status}.` } };
}

/** The body of a successful answer. Anything else is thrown as an ApiError. */
export async function answer<Body>(call: Promise<{ data?: Body; error?: Failure; response: Response }>): Promise<Body> {
  const { data, error, response } = await call.catch(unreachable);
  if (response.ok) return data as Body;
  throw new ApiError(response.status, error?.error ? error : failureOfStatus(response.status));
}
