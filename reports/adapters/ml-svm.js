// svm-oracle grade --command 'node ml-svm.js [OPTIONS_AS_JSON]'
const readline = require("node:readline");
const SVM = require("ml-svm");

const settings = JSON.parse(process.argv[2] ?? "{}");

// Its SMO picks pairs at random. A seeded generator (Park and Miller's) makes a case repeatable.
function generator(seed) {
  let state = (seed % 2147483646) + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function fit({ X, y, C, kernel, gamma, queries, seed }) {
  const kernelOptions = { sigma: Math.sqrt(0.5 / gamma) };
  const svm = new SVM({ C, kernel, kernelOptions, random: generator(seed), ...settings });
  svm.train(X, y);
  // Not margin(queries): that hands each row's index to marginOne as its noWhitening flag.
  return { scores: queries.map((x) => svm.marginOne(x)), labels: svm.predict(queries) };
}

const say = (message) => console.log(JSON.stringify(message));
say({
  protocol: 1,
  name: "ml-svm",
  version: require("ml-svm/package.json").version,
  kernels: ["linear", "rbf"], // its polynomial kernel is now an ES module, which it fails to load
  declaration: { feature_scaling: settings.whitening === false ? "none" : "min-max" },
});
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  try {
    say({ echo: request.echo, ...fit(request) });
  } catch (error) {
    say({ echo: request.echo, error: String(error) });
  }
});
