/** The HTTP client for annotator/annotations/views/endpoints.py. */
import type { StoredState, EditorErrorResponse, EditorConfig } from "../model/wire.ts";

/** The reason why saving is temporarily impossible. */
export type TransientErrorKind = "offline" | "busy" | "signed out" | "no access";

const TRANSIENT_ERRORS_BY_STATUS: Record<number, TransientErrorKind> = {
  0: "offline",
  401: "signed out",
  403: "no access",
  404: "no access",
  429: "busy",
};

/** A failed request. Status 0 means that no response arrived. */
export class RequestError extends Error {
  readonly status: number;
  readonly current: StoredState[];

  constructor(status: number, body: Partial<EditorErrorResponse> = {}) {
    super(
      body.detail ?? (status ? `the server answered with error ${status}` : "the server cannot be reached"),
    );
    this.status = status;
    this.current = body.current ?? [];
  }

  /** Defined if the request itself is valid, so that a retry may succeed. */
  get transientKind(): TransientErrorKind | undefined {
    return this.status > 500 ? "offline" : TRANSIENT_ERRORS_BY_STATUS[this.status];
  }
}

/**
 * Sends POST if there is a `body`, otherwise GET. `path` is relative to the annotation. Rejects with a
 * RequestError.
 */
export type RequestFunction = <Body>(path: string, body?: unknown) => Promise<Body>;

const REQUEST_TIMEOUT_MS = 30_000;

export async function fetchJson<Body>(url: string, init?: RequestInit): Promise<Body> {
  const response = await fetch(url, init).catch(() => undefined);
  const body: unknown = await response?.json().catch(() => undefined);
  if (!response) throw new RequestError(0);
  // HTML instead of JSON: the sign-in form, a CSRF failure, or a proxy's page.
  if (body === undefined && (response.redirected || response.status === 403)) throw new RequestError(401);
  if (!response.ok) throw new RequestError(response.status, body ?? {});
  if (body === undefined) throw new RequestError(0);
  return body as Body;
}

export function createRequestFunction(config: EditorConfig): RequestFunction {
  return (path, body) => {
    // Read each time, because signing in again changes it.
    const cookie = document.cookie.split("; ").find((entry) => entry.startsWith(`${config.csrfCookie}=`));
    const headers = { "X-Opened-By": String(config.user.id) };
    const postOptions = body !== undefined && {
      method: "POST",
      body: JSON.stringify(body),
      headers: { ...headers, "Content-Type": "application/json", "X-CSRFToken": cookie?.split("=")[1] ?? "" },
    };
    return fetchJson(config.url + path, {
      headers,
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      ...postOptions,
    });
  };
}
