// Language-integrated queries, such as __.filter(). A query is a list of steps, each a function from
// rows to rows, run over the items of the logical partition.

const SCAN_PAGE_ITEMS = 200;

function needFunction(value) {
  if (typeof value !== 'function') throw new Error(400, 'The query step needs a function.');
  return value;
}

// The order of ORDER BY.
function compareValues(a, b) {
  const rank = (value) =>
    ['undefined', 'null', 'boolean', 'number', 'string', 'object'].indexOf(
      value === null ? 'null' : typeof value,
    );
  if (rank(a) !== rank(b) || typeof a === 'object') return rank(a) - rank(b);
  return a < b ? -1 : Number(a > b);
}

function sortStep(keyOf, direction) {
  const step = (rows) =>
    rows
      .map((row) => [keyOf(row), row])
      .sort(([a], [b]) => direction * compareValues(a, b))
      .map(([, row]) => row);
  step.sorts = true;
  return step;
}

// Each takes its own arguments from the front of the list, and leaves the options and callback.
const STEPS = {
  filter(given) {
    const test = needFunction(given.shift());
    return (rows) => rows.filter((row) => test(row));
  },
  map(given) {
    const project = needFunction(given.shift());
    return (rows) => rows.map((row) => project(row)).filter((row) => row !== undefined);
  },
  pluck(given) {
    const name = given.shift();
    if (typeof name !== 'string' || !name) throw new Error(400, 'pluck needs a property name.');
    return STEPS.map([(row) => row?.[name]]);
  },
  sortBy: (given) => sortStep(needFunction(given.shift()), 1),
  sortByDescending: (given) => sortStep(needFunction(given.shift()), -1),
  flatten(given) {
    const isShallow = typeof given[0] === 'boolean' && given.shift();
    return (rows) => rows.flat(isShallow ? 1 : Infinity);
  },
  unwind(given) {
    const childrenOf = needFunction(given.shift());
    const combine = typeof given[0] === 'function' ? given.shift() : (row, child) => child;
    return (rows) =>
      rows.flatMap((row) => {
        const children = childrenOf(row);
        return Array.isArray(children) ? children.map((child) => combine(row, child)) : [];
      });
  },
};

function runSteps(steps, items) {
  return steps.reduce((rows, step) => step(rows), items);
}

// Returns null when time runs low. Part of an answer could be taken for the whole.
function scan(link, steps, wanted, continuation) {
  const read = (pageSize) => {
    const page = operate('FEED', link, { pageSize, continuation });
    if (page?.error) throw page.error;
    return page;
  };
  const rows = [];
  do {
    let page = read(SCAN_PAGE_ITEMS);
    if (!page) return null;
    let used = 0;
    while (used < page.body.length && rows.length < wanted) {
      for (const row of runSteps(steps, [page.body[used++]])) rows.push(row);
    }
    // Only a page that ends at the last item used has the continuation that is needed.
    if (used < page.body.length) page = read(used);
    if (!page) return null;
    continuation = page.continuation;
  } while (continuation && rows.length < wanted);
  return { rows, continuation };
}

// A sort needs every row, so its continuation counts those that were given.
function scanAndSort(link, steps, wanted, continuation) {
  const start = Number(continuation || 0);
  if (!(start >= 0)) throw new Error(400, 'The continuation is not from this query.');
  const firstSort = steps.findIndex((step) => step.sorts);
  const all = scan(link, steps.slice(0, firstSort), Infinity);
  if (!all) return null;
  const rows = runSteps(steps.slice(firstSort), all.rows);
  const end = start + wanted;
  return { rows: rows.slice(start, end), continuation: end < rows.length ? `${end}` : '' };
}

function addQueries(collection, context) {
  function respond(error, rows) {
    if (error) throw error;
    context.getResponse().appendBody(stringify(rows));
  }

  function run(steps, rest) {
    const [{ pageSize, continuation }, given] = optionsAndCallback(rest[0], rest[1]);
    const callback = given ?? respond;
    const wanted = pageSize < 0 ? Infinity : pageSize || 100;
    const fetch = steps.some((step) => step.sorts) ? scanAndSort : scan;
    try {
      const page = fetch(collection.getSelfLink(), steps, wanted, continuation);
      if (!page) return { isAccepted: false };
      const details = page.continuation ? { continuation: page.continuation } : {};
      callBackLater(callback, undefined, page.rows, details);
    } catch (error) {
      callBackLater(callback, error || new Error(show(error)));
    }
    return { isAccepted: true };
  }

  function addSteps(target, next) {
    for (const name of Object.keys(STEPS)) {
      target[name] = (...given) => {
        if (given[0] === collection) given.shift();
        return next(STEPS[name](given), given);
      };
    }
    return target;
  }

  function chain(steps) {
    return addSteps({ isAccepted: true, value: (...rest) => run(steps, rest) }, (step, rest) => {
      if (rest.length) throw new Error(400, 'In a chain, only value() takes options or a callback.');
      return chain([...steps, step]);
    });
  }

  addSteps(collection, (step, rest) => run([step], rest));
  collection.chain = () => chain([]);
}
