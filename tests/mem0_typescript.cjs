// Adds notes and searches through Mem0's TypeScript SDK: JSON in, JSON out.
const { Memory } = require("mem0ai/oss");

async function main() {
  const { config, notes = [], queries = [] } = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const llm = { provider: "openai", config: { apiKey: "unused" } };
  const memory = new Memory({ ...config, llm, disableHistory: true });
  const Clock = Date;
  const ids = {};
  for (const { id, text, user_id, created_at, ...metadata } of notes) {
    // The SDK takes no date from its caller, so the clock is set back.
    globalThis.Date = class extends Clock {
      constructor(...given) {
        super(...(given.length ? given : [created_at]));
      }
    };
    ids[id] = (await memory.add(text, { userId: user_id, metadata, infer: false })).results[0].id;
  }
  globalThis.Date = Clock;
  const found = [];
  for (const query of queries) {
    const hits = await memory.search(query, { filters: { user_id: "ana" }, topK: 100, threshold: 0 });
    found.push(hits.results.map(hit => hit.memory));
  }
  console.log(JSON.stringify({ ids, found }));
}

main();
