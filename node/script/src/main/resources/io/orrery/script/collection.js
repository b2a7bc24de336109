// The operations on items. Each is carried out at once, which is how a script learns exactly when a
// budget is spent, but its callback waits until the caller has returned.

// Returns null when the operation is not accepted. The parts are those of Operation.java.
function operate(verb, link, { text, parameters, etag, pageSize, continuation }) {
  if (failure) return null;
  const part = (value) => `${value ?? ''}`;
  const size = part(Math.trunc(Math.min(pageSize, 2 ** 31 - 1)));
  const answer = parse(
    host(verb, part(link), part(text), part(parameters), part(etag), size, part(continuation)),
  );
  if (answer.invalid) throw new Error(400, answer.invalid);
  if (answer.status >= 400) {
    answer.error = new Error(answer.status, stringify({ Errors: [answer.message] }));
    answer.error.body = answer.error.message;
  }
  return answer.declined ? null : answer;
}

// Options may be left out from before a callback.
function optionsAndCallback(options, callback) {
  if (typeof options === 'function' && callback === undefined) return [{}, options];
  if (typeof (options ?? {}) !== 'object') throw new Error(400, 'The options must be an object.');
  if (callback != null && typeof callback !== 'function') {
    throw new Error(400, 'The callback must be a function.');
  }
  return [options ?? {}, callback];
}

function callBackLater(callback, error, result, details) {
  callbacks[callbacks.length] = () => {
    if (!callback) {
      if (error) throw error;
    } else if (error) {
      callback(error);
    } else {
      callback(undefined, result, details);
    }
  };
}

// `describe` turns the script's options into the operation's parts.
function submit(verb, link, rest, describe) {
  const [options, callback] = optionsAndCallback(rest[0], rest[1]);
  const answer = operate(verb, link, describe(options));
  if (!answer) return false;
  const details = {};
  if (answer.continuation) details.continuation = answer.continuation;
  if (answer.status === 304) details.notModified = true;
  callBackLater(callback, answer.error, verb === 'DELETE' ? details : answer.body, details);
  return true;
}

function randomId() {
  const digits = (count) => Math.floor((1 + Math.random()) * 16 ** count).toString(16).slice(1);
  return `${digits(8)}-${digits(4)}-${digits(4)}-${digits(4)}-${digits(12)}`;
}

function itemJson(item, generateId) {
  const isText = typeof item === 'string';
  if (!isText && (typeof item !== 'object' || item === null)) {
    throw new Error(400, 'The document must be an object, or JSON for one.');
  }
  if (generateId) {
    const value = isText ? parse(item) : item;
    if (!value.id && !Array.isArray(value)) return stringify({ ...value, id: randomId() });
  }
  return isText ? item : stringify(item);
}

function queryParts(query) {
  const text = typeof query === 'string' ? query : query?.query;
  if (typeof text !== 'string') {
    throw new Error(400, 'The query must be a string, or an object with "query" and "parameters".');
  }
  return { text, parameters: stringify(query.parameters ?? undefined) };
}

function newCollection(selfLink, altLink) {
  const page = ({ pageSize, continuation }) => ({ pageSize, continuation });
  const newItem = (item, options) => itemJson(item, options.disableAutomaticIdGeneration !== true);
  return {
    getSelfLink: () => selfLink,
    getAltLink: () => altLink,
    createDocument: (link, item, ...rest) =>
      submit('CREATE', link, rest, (options) => ({ text: newItem(item, options) })),
    upsertDocument: (link, item, ...rest) =>
      submit('UPSERT', link, rest, (options) => ({ text: newItem(item, options), etag: options.etag })),
    replaceDocument: (link, item, ...rest) =>
      submit('REPLACE', link, rest, ({ etag }) => ({ text: itemJson(item, false), etag })),
    deleteDocument: (link, ...rest) => submit('DELETE', link, rest, ({ etag }) => ({ etag })),
    readDocument: (link, ...rest) =>
      submit('READ', link, rest, ({ ifNoneMatch }) => ({ etag: ifNoneMatch })),
    readDocuments: (link, ...rest) => submit('FEED', link, rest, page),
    queryDocuments: (link, query, ...rest) =>
      submit('QUERY', link, rest, (options) => ({ ...queryParts(query), ...page(options) })),
  };
}
