// How busy a loop has been.

/** @typedef {{ idle: number, active: number, utilization: number }} Utilization */

/**
 * Makes `eventLoopUtilization` for the loop whose idle and active times `read` gives.
 * @type {(read: () => [number, number] | undefined) => (first?: Utilization, second?: Utilization) => Utilization}
 */
const utilizationOf = (read) =>
  function eventLoopUtilization(first, second) {
    const times = read();
    if (!times) return { idle: 0, active: 0, utilization: 0 };
    const [later, earlier] = second ? [first, second] : [{ idle: times[0], active: times[1] }, first];
    const [idle, active] = [later.idle - (earlier?.idle ?? 0), later.active - (earlier?.active ?? 0)];
    return { idle, active, utilization: active / (idle + active) };
  };

module.exports = { utilizationOf };
