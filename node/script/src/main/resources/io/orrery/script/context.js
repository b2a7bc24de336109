// getContext() and __, which procedures and triggers have.

// The body of a request or a response.
class Body {
  #json;
  #value;
  #touched = false;

  constructor(json) {
    this.#json = json || undefined;
  }

  get() {
    if (!this.#touched) this.set(this.#json && parse(this.#json));
    return this.#value;
  }

  set(value) {
    this.#touched = true;
    this.#value = value;
  }

  // An unchanged body keeps its text, and so any digits that a double cannot hold.
  toJson() {
    if (!this.#touched) return this.#json;
    const json = stringify(this.#value);
    return this.#json && json === stringify(parse(this.#json)) ? this.#json : json;
  }
}

// Each property has methods of its own, such as getBody(), and answers to getValue('Body').
function newMessage(body, isWritable, operationType) {
  const accessor = (verb, name) => {
    const key = `${verb}${name}`.toLowerCase();
    const found = Object.keys(message).find((method) => method.toLowerCase() === key);
    if (!found) throw new Error(400, `There is no property "${name}" to ${verb}.`);
    return message[found];
  };
  const message = {
    getBody: () => body.get(),
    setBody(value) {
      if (!isWritable) throw new Error(403, 'Only a pre-trigger may change the request.');
      body.set(value);
    },
    appendBody: (value) => message.setBody((body.get() ?? '') + value),
    getValue: (name) => accessor('get', name)(),
    setValue: (name, value) => accessor('set', name)(value),
    appendValue: (name, value) => accessor('append', name)(value),
  };
  if (operationType) message.getOperationType = () => operationType;
  return message;
}

function installContext(role, collection, operationType, requestBody, responseBody) {
  const request = newMessage(requestBody, role === 'pre', operationType);
  const response = role === 'pre' ? undefined : newMessage(responseBody, true);
  const context = {
    getCollection: () => collection,
    getRequest: () => request,
    getResponse() {
      if (!response) throw new Error(400, 'A pre-trigger has no response.');
      return response;
    },
    abort(reason = new Error('The script was aborted.')) {
      fail(reason);
      throw reason;
    },
  };
  addQueries(collection, context);
  globalThis.getContext = () => context;
  globalThis.__ = { __proto__: collection, request, response };
  globalThis.ErrorCodes = Object.freeze({
    BadRequest: 400,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    PreconditionFailed: 412,
    RequestEntityTooLarge: 413,
    RetryWith: 449,
    InternalServerError: 500,
  });
}
