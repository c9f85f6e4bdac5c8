exports.name = "counter"; let count = 0; exports.next = () => ++count; console.log("counter runs", this === exports, require.main === module);
