// What jev-pilot may call. Answers travel as JSON text, which is several times faster than the protocol's own encoding.

/** Tells this document's keys from those of any other. With a key it stays below 2^53. */
const serial = 1 + Math.floor(Math.random() * (2 ** 21 - 1));
let greeted = false;

/** Only the first process to come is asked to set up `listeners.js`. */
function greet() {
  observe(document);
  const listeners = greeted ? null : [channel, LISTENER_KINDS];
  greeted = true;
  return { serial, changes, listeners };
}

const FUNCTIONS = {
  read, adopt, aim, aimThrough, isSteady, appears, reveal, scrollPage, kindOf, focus, placeCaret, setValue, pickOption, tap,
  numberOf, writesDayFirst, takesLines, changed, greet,
};

return {
  nodeFor,
  async call(name, values, ...objects) {
    try {
      return JSON.stringify({ answer: (await FUNCTIONS[name](...values, ...objects)) ?? null });
    } catch (error) {
      if (error instanceof Refusal) return JSON.stringify(error);
      throw error;
    }
  },
};
