// Answers one message.
import { once } from 'node:events';

process.send(`module got ${(await once(process, 'message'))[0]}`);
