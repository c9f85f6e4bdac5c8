// Reading and writing numbers of every width, at their limits and beyond.

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

function roundTrip(type, value, size) {
  const bytes = Buffer.alloc(9);
  show(() => {
    const end = bytes[`write${type}`](value, 1, size);
    return `${type} ${end} ${bytes.toString('hex')} ${bytes[`read${type}`](1, size)}`;
  });
}

for (const value of [-129, -128, 127, 255, 256]) for (const type of ['Int8', 'UInt8']) roundTrip(type, value);
for (const order of ['LE', 'BE']) {
  for (const sign of ['Int', 'UInt', 'Uint']) {
    for (const value of [-2, 0x1234, 2 ** 15]) roundTrip(`${sign}16${order}`, value);
    for (const value of [-(2 ** 31), 2 ** 32 - 1]) roundTrip(`${sign}32${order}`, value);
    for (const value of [-0x123456789a, 2 ** 47]) roundTrip(`${sign}${order}`, value, 6);
    for (const value of [-(2n ** 63n), 2n ** 64n - 1n]) roundTrip(`Big${sign}64${order}`, value);
  }
  for (const value of [0.1, -Infinity]) for (const type of ['Float', 'Double']) roundTrip(type + order, value);
}
const four = Buffer.from([1, 2, 3, 4]);
show(
  () => four.readUInt32BE(),
  () => four.readUInt16BE(3),
  () => four.readUInt8(1.5),
  () => four.readUInt8('1'),
  () => four.readDoubleBE(),
  () => four.readIntBE(0, 7),
  () => four.writeFloatLE(1, -1),
);
