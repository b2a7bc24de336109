// What every script has, and the entries that Realm.java calls. The files of this folder are joined
// into the body of one function, whose parameter `host` is the only way out of the context.

// Taken now, because a script may replace them.
const { parse, stringify } = JSON;
const { apply, construct } = Reflect;
const NativeError = globalThis.Error;

// The call under way.
let failure = null;
let callbacks = [];
let nextCallback = 0;
let outcome = null;

// Azure's engine also takes `new Error(number, message)`, and the number becomes the sub-status.
function Error(...given) {
  const numbered = typeof given[0] === 'number' && given.length > 1;
  const error = construct(NativeError, numbered ? [given[1]] : given, new.target ?? Error);
  if (numbered) error.number = given[0];
  return error;
}
Error.prototype = NativeError.prototype;
Error.prototype.constructor = Error;
Error.captureStackTrace = NativeError.captureStackTrace;
globalThis.Error = Error;

function show(value) {
  const isData = typeof value === 'object' && !(value instanceof NativeError);
  try {
    return `${isData ? stringify(value) : String(value)}`;
  } catch {
    return `[${typeof value}]`;
  }
}

// The first failure stands, whatever the script does afterwards.
function fail(thrown) {
  if (failure) return;
  failure = { number: 0, text: show(thrown) };
  try {
    failure.number = thrown?.number | 0;
    const frames = thrown?.stack?.split('\n').filter((line) => /^ +at .*\bscript:\d/.test(line));
    if (frames?.length) failure.text += `\r\nStack trace: ${failure.text}\n${frames.join('\n')}`;
  } catch {
    // What was thrown has no usable number or stack.
  }
}

function attempt(action) {
  try {
    return action();
  } catch (thrown) {
    fail(thrown);
  }
}

// Otherwise a throw in an async function would commit half a transaction.
Graal.setUnhandledPromiseRejectionHandler(fail);
delete globalThis.Graal;

globalThis.console = {
  log(...values) {
    let text = show(values.length ? values.shift() : '');
    if (values.length) {
      text = text.replace(/%[sd%]/g, (mark) => {
        if (mark === '%%') return '%';
        return values.length ? show(values.shift()) : mark;
      });
    }
    host([text, ...values.map(show)].join(' '));
  },
};

// Those that end a call return JSON, undefined, or the failure.
const entries = {
  apply(udf, ...json) {
    failure = null;
    const result = attempt(() => {
      const values = json.map((text) => (text === null ? undefined : parse(text)));
      return stringify(apply(udf, undefined, values));
    });
    return failure ?? result;
  },

  begin(main, role, selfLink, altLink, operationType, requestJson, responseJson) {
    failure = null;
    callbacks = [];
    nextCallback = 0;
    attempt(() => {
      const request = new Body(requestJson);
      const response = new Body(responseJson);
      outcome = role === 'pre' ? request : response;
      installContext(role, newCollection(selfLink, altLink), operationType, request, response);
      const values = role === 'procedure' && requestJson ? parse(requestJson) : [];
      if (!Array.isArray(values)) throw new Error(400, 'The arguments must be a JSON array.');
      apply(main, undefined, values);
    });
  },

  step() {
    if (failure || nextCallback === callbacks.length) return false;
    const callback = callbacks[nextCallback];
    callbacks[nextCallback++] = null;
    attempt(callback);
    return true;
  },

  finish() {
    const json = failure ? undefined : attempt(() => outcome.toJson());
    return failure ?? json;
  },
};
