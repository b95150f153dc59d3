const toolspan = require("toolspan");

import("./job.mjs")
  .then(({ onServer }) => onServer(toolspan, require("./desk.json"), JSON.parse(process.argv[2])))
  .then((seen) => console.log(JSON.stringify(seen)));
