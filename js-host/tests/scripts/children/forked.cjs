// Plays the part that its first argument names.
const parts = {
  echo: () => process.on('message', (message) => process.send(message)),
  facts: () =>
    process.send([
      process.argv.slice(3),
      process.execArgv,
      process.connected,
      process.env.NODE_CHANNEL_FD,
      process.env.A,
    ]),
  leave() {
    process.on('disconnect', () => console.log('child: disconnect', process.connected));
    process.send('last', (error) => process.disconnect(console.log('child: sent', error)));
  },
  stay() {
    process.on('disconnect', () => process.send('late', (error) => console.log('child:', error.code)));
    process.send('ready');
  },
  once: () => process.once('message', (message) => process.send(message + 1)),
  exit() {
    for (let count = 0; count < 3; count++) process.send(count);
    process.exit(5);
  },
  flood() {
    for (let count = 0; count < 1000; count++) process.send('x'.repeat(500));
  },
  late: () => setTimeout(parts.once, 30),
  unref() {
    process.on('message', () => {});
    process.channel.unref();
  },
  fail() {
    throw new Error('from the child');
  },
  print: () => console.log('printed'),
  grandparent: () =>
    require('child_process')
      .fork(__filename, ['facts'])
      .on('message', (message) => process.send(message)),
};
parts[process.argv[2]]();
