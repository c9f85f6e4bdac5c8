// What depends on a locale. Without `Intl`, only plain English can be right, so all else throws.

const { notSupported } = require('./errors');

/** Unicode's default order. A capital letter only breaks a tie. */
const ORDER = '\t\n\v\f\r _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz';

function checkEnglish(name, locale, options) {
  if (options !== undefined || !/^en(-US)?$/.test(locale ?? 'en'))
    throw notSupported(`${name} with a locale or options`);
}

function sortKey(text) {
  if (/[^\t-\r -~]/.test(text)) throw notSupported('localeCompare of text outside ASCII');
  const letters = text.toLowerCase().replace(/[^]/g, (character) => String.fromCharCode(1 + ORDER.indexOf(character)));
  return `${letters}\0${text.replace(/[^A-Z]/g, '0').replace(/[A-Z]/g, '1')}`;
}

/** @type {(text: unknown, other: unknown, locale?: any, options?: unknown) => number} */
function localeCompare(text, other, locale, options) {
  checkEnglish('localeCompare', locale, options);
  if (`${text}` === `${other}`) return 0;
  return sortKey(`${text}`) < sortKey(`${other}`) ? -1 : 1;
}

/** @type {(number: any, locale?: any, options?: unknown) => string} */
function toLocaleString(number, locale, options) {
  checkEnglish('toLocaleString', locale, options);
  if (!(Math.abs(number) < 1e21)) throw notSupported(`toLocaleString of ${number}`);
  const [whole, fraction] = number.toFixed(3).split('.');
  return `${whole.replace(/\B(?=(\d{3})+$)/g, ',')}.${fraction}`.replace(/\.?0{0,3}$/, '');
}

module.exports = { localeCompare, toLocaleString };
