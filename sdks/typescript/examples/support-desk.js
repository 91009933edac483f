// A support desk that needs no account: its retriever and its model are a few lines each.
// Run `tellwhy serve`, then this file, then the command that it prints.

import * as tellwhy from "tellwhy";

const PAGES = {
  refunds: "Refunds reach your card within five working days.",
  returns: "Returns are free for thirty days, and refunds follow once the parcel is back.",
  shipping: "Parcels leave on the day of the order.",
};
const TEMPLATE = {
  id: "support",
  messages: [
    { role: "system", content: "Answer from these pages:\n\n{context}" },
    { role: "user", content: "{question}" },
  ],
};

function search(question) {
  const asked = question.toLowerCase().split(" ");
  const overlap = (text) => asked.filter((word) => text.toLowerCase().split(" ").includes(word)).length;
  return Object.entries(PAGES)
    .map(([id, text]) => ({ id, text, score: overlap(text) }))
    .sort((a, b) => b.score - a.score);
}

const answer = tellwhy.observe(function* answer(question) {
  const hits = tellwhy.retrieve({ query: question, version: "words-1" }, (step) => step.found(search(question)));
  const prompt = tellwhy.assemble(TEMPLATE, hits, { budget: 50, variables: { question } });
  yield* tellwhy.inference({ model: "parrot", messages: prompt.messages }, (call) => {
    const words = prompt.kept[0].text.split(" ");
    call.usage({ input: prompt.tokens, output: words.length });
    return call.stream(words.map((word) => `${word} `));
  });
});

tellwhy.init({ service: "support-desk", release: "v1" });
const traceId = tellwhy.request({ feature: "help", user: "u-17" }, (request) => {
  console.log([...answer("When do refunds reach my card?")].join(""));
  request.outcome(true);
  return request.traceId;
});
tellwhy.feedback(traceId, true);
console.log(`tellwhy trace ${traceId}`);
