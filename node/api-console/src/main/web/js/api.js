// Signs in, and sends requests of the one request model to the gateway that served the page.

const TOKEN = "orrery.session";

export class ApiError extends Error {
  /** @param {number} status zero if no answer came @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Fires "signed-out", with the reason as its detail. */
export const session = new EventTarget();

export function isSignedIn() {
  return localStorage.getItem(TOKEN) !== null;
}

/** @param {string} key */
export async function signIn(key) {
  localStorage.setItem(TOKEN, (await post("sign-in", key)).token);
}

/** @param {string} ticket from a one-time link */
export async function redeem(ticket) {
  localStorage.setItem(TOKEN, (await post("redeem", ticket)).token);
}

export async function signOut() {
  try {
    await post("sign-out", "");
  } finally {
    forget("");
  }
}

/**
 * Answers in the order asked, refusals included.
 * @param {ApiRequest[]} requests
 * @param {number} [waitMillis] after which a request that is still under way is reported as 408
 * @returns {Promise<ApiResponse[]>}
 */
export async function callAll(requests, waitMillis) {
  try {
    return (await post(waitMillis ? `call?wait=${waitMillis}` : "call", JSON.stringify({ requests }))).responses;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) forget(error.message);
    throw error;
  }
}

/** Throws an ApiError for a refusal. @param {ApiRequest} request @param {number} [waitMillis] */
export async function call(request, waitMillis) {
  const [response] = await callAll([request], waitMillis);
  if (response.status >= 400) {
    throw new ApiError(response.status, response.message || `The request failed with status ${response.status}.`);
  }
  return response;
}

/**
 * Reads every page of a list of resources.
 * @param {(page: {maxItems: number, continuation: string}) => ApiRequest} requestFor
 */
export async function list(requestFor) {
  /** @type {Resource[]} */
  const resources = [];
  let continuation = "";
  do {
    const page = await call(requestFor({ maxItems: -1, continuation }));
    resources.push(...page.items.map(parse));
    continuation = page.continuation;
  } while (continuation);
  return resources;
}

/** Text as a `bytes` field. @param {string} text */
export function encode(text) {
  return btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
}

/** A `bytes` field as text. @param {string} bytes */
export function decode(bytes) {
  return new TextDecoder().decode(Uint8Array.from(atob(bytes), (char) => char.charCodeAt(0)));
}

/** Not for an item that is to be shown or saved, since it rounds long numbers. @param {string} bytes */
export function parse(bytes) {
  return JSON.parse(decode(bytes));
}

/** @param {string} reason */
function forget(reason) {
  localStorage.removeItem(TOKEN);
  session.dispatchEvent(new CustomEvent("signed-out", { detail: reason }));
}

/** @param {string} path @param {string} body */
async function post(path, body) {
  const response = await fetch(`api/${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${localStorage.getItem(TOKEN) ?? ""}` },
    body,
  }).catch(() => {
    throw new ApiError(0, `${location.host} does not answer.`);
  });
  const answer = await response.json();
  if (!response.ok) throw new ApiError(response.status, answer.message);
  return answer;
}
