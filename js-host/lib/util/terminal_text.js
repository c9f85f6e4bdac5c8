// Text as a terminal shows it: without control sequences, and measured in columns.

const ESCAPE = '\x1b';
const OPERATING_SYSTEM_COMMAND = `${ESCAPE}\\][^\x07${ESCAPE}\x9c]*(?:\x07|${ESCAPE}\\\\|\x9c)`;
const CONTROL_SEQUENCE = `(?:${ESCAPE}\\[|\x9b)[0-?]*[ -/]*[@-~]`;
const SHORT_ESCAPE = `${ESCAPE}[#()]?[\\dA-PR-TZcf-nq-uy=><~]`;
const SEQUENCES = new RegExp(`${OPERATING_SYSTEM_COMMAND}|${CONTROL_SEQUENCE}|${SHORT_ESCAPE}`, 'g');

const INVISIBLE = /(?!\xad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/u;
const EMOJI = /\p{Emoji_Presentation}/u;

/** The blocks that Unicode's East Asian Width property makes wide or full-width. */
const WIDE_RANGES = [
  [0x1100, 0x115f],
  [0x2e80, 0x303e],
  [0x3041, 0x4dbf],
  [0x4e00, 0xa4cf],
  [0xac00, 0xd7a3],
  [0xf900, 0xfaff],
  [0xfe30, 0xfe6f],
  [0xff01, 0xff60],
  [0xffe0, 0xffe6],
  [0x20000, 0x3fffd],
];

/** @type {(text: string) => string} */
const stripSequences = (text) => text.replace(SEQUENCES, '');

/** @param {string} character */
function characterWidth(character) {
  if (INVISIBLE.test(character)) return 0;
  const code = character.codePointAt(0);
  return EMOJI.test(character) || WIDE_RANGES.some(([first, last]) => code >= first && code <= last) ? 2 : 1;
}

/** @type {(text: string) => number} */
function displayWidth(text) {
  if (/^[ -~]*$/.test(text)) return text.length;
  return [...stripSequences(text).normalize()].reduce((width, character) => width + characterWidth(character), 0);
}

module.exports = { displayWidth, stripSequences };
