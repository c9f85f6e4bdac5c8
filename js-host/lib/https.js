// There is no TLS. Packages make an agent as they load, so that much works.

const http = require('./http/agent');
const { adopting, callable } = require('./internal/callable');
const { absent, notSupported } = require('./internal/errors');

class Agent extends adopting(http.Agent) {
  /** @param {object} [options] */
  constructor(options) {
    super({ defaultPort: 443, protocol: 'https:', ...options });
  }

  /** @type {() => never} */
  createConnection() {
    throw notSupported('node:https');
  }
}

module.exports = {
  Agent: callable(Agent),
  globalAgent: new Agent(),
  ...absent('node:https', ['Server', 'createServer', 'get', 'request']),
};
