// Draws a short trace, for the manual: `phaseloop-js draw_trace.js trace.json > trace.svg`.
const events = JSON.parse(require('node:fs').readFileSync(process.argv[2], 'utf8'));

const [WIDTH, MARGIN, ROW, CHARACTER] = [900, 110, 20, 6.2];
const COLORS = { turn: '#e4e7eb', phase: '#cfe3f7', callback: '#fde3a7', blocking: '#f6b3ab', pool: '#bfe8c6' };

const escape = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.codePointAt(0)};`);
const end = events.reduce((latest, { ts = 0 }) => Math.max(latest, ts), 1);
const xOf = (ts) => +(MARGIN + (ts / end) * (WIDTH - MARGIN - 10)).toFixed(1);

const slices = [];
const shapes = [];
let top = 10;
for (const { tid, args } of events.filter(({ name }) => name === 'thread_name')) {
  const open = [];
  let rows = 1;
  for (const event of events.filter((other) => other.tid === tid)) {
    if (event.ph === 'B') rows = Math.max(rows, open.push({ ...event, y: top + open.length * ROW }));
    if (event.ph === 'E') slices.push({ ...open.pop(), end: event.ts });
  }
  shapes.push(`<text x="6" y="${top + 14}">${escape(args.name)}</text>`);
  top += rows * ROW + 14;
}

for (const { cat, name, ts, end: until, y } of slices) {
  const [x, width] = [xOf(ts), Math.max(xOf(until) - xOf(ts), 1).toFixed(1)];
  shapes.push(`<rect x="${x}" y="${y}" width="${width}" height="${ROW - 1}" fill="${COLORS[cat]}" stroke="#999"/>`);
  const label = name.slice(0, Math.max(width / CHARACTER - 1, 0));
  if (label.length > 3) shapes.push(`<text x="${x + 3}" y="${y + 14}">${escape(label)}</text>`);
}

function pointOf({ tid, ts }) {
  const innermost = slices.find((slice) => slice.tid === tid && slice.ts <= ts && ts <= slice.end);
  return `${xOf(ts)} ${innermost.y + ROW - 2}`;
}

for (const start of events.filter(({ ph }) => ph === 's')) {
  const finish = events.find(({ ph, id }) => ph === 'f' && id === start.id);
  const [from, to] = [pointOf(start), pointOf(finish)];
  const bend = `${(xOf(start.ts) + xOf(finish.ts)) / 2} ${Math.max(from.split(' ')[1], to.split(' ')[1]) + 16}`;
  shapes.push(`<path d="M${from} Q${bend} ${to}" fill="none" stroke="#555" marker-end="url(#head)"/>`);
}

console.log(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${top + 14}" font-family="sans-serif" font-size="11">
<marker id="head" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0 6 3 0 6z"/></marker>
<rect width="100%" height="100%" fill="#fff"/>
${shapes.join('\n')}
<text x="${MARGIN}" y="${top + 6}">0</text><text x="${WIDTH - 10}" y="${top + 6}" text-anchor="end">${(end / 1000).toFixed(1)} ms</text>
</svg>`);
