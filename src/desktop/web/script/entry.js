// What jev-pilot may call. Answers travel as JSON text, which is several times faster than the protocol's own encoding.

const FUNCTIONS = {
  read, adopt, aim, aimThrough, isSteady, appears, reveal, scrollPage, kindOf, focus, placeCaret, setValue, pickOption,
  numberOf, writesDayFirst, takesLines, changed, listenerKinds: () => LISTENER_KINDS,
};

observe(document);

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
