//! From a seed to choices.

use super::Kind;
use crate::Settings;
use crate::clock::{MICROSECOND, nanos};

/// SplitMix64. It is written out, and all that follows uses whole numbers, so that a seed means the same everywhere.
pub(crate) struct Generator(pub(crate) u64);

impl Generator {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn below(&mut self, end: u64) -> u64 {
        ((u128::from(self.next()) * u128::from(end)) >> 64) as u64
    }

    /// Never, for odds of 0.
    fn one_in(&mut self, odds: u64) -> bool {
        odds > 0 && self.below(odds) == 0
    }

    fn with(&mut self, probability: f64) -> bool {
        probability > 0.0 && ((self.next() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    fn pick(&mut self, values: &[u64]) -> u64 {
        values[self.below(values.len() as u64) as usize]
    }
}

/// How one run delays things.
#[derive(Clone, Copy)]
enum Strategy {
    /// Everything takes a little time, which shuffles what is in flight together.
    Jitter,
    /// Some things take a time of any order of magnitude, and so span several turns.
    Delays { odds: u64 },
    /// As in PCT. Each chain of cause and effect has a priority, and takes several steps for each of a lower chain's.
    /// A step that is demoted waits for all the others.
    Priorities { demoted: [u64; 2] },
    /// One step is slow, and all others are prompt.
    Straggler { step: u64 },
}

const PRIORITIES: u64 = 6;

pub(super) struct Random {
    generator: Generator,
    settings: Settings,
    strategy: Strategy,
    /// Each run leaves some kinds of choice alone, so that they do not drown the rest.
    cut_odds: u64,
    pause_odds: u64,
    steps: u64,
    has_paused: bool,
    /// How many chances for a pause come before the long one, and how long that is.
    slow_callback: Option<(u64, u64)>,
    /// On a busy machine: the most that one wake-up is late, and what is left of the limit for all of them.
    lateness: Option<(u64, u64)>,
}

impl Random {
    pub(super) fn new(seed: u64, settings: Settings) -> Self {
        let mut generator = Generator(seed);
        // The length of the program is not known, so each run guesses it.
        let length = generator.pick(&[2, 4, 8, 16, 64, 256]);
        let strategy = match generator.below(4) {
            0 => Strategy::Jitter,
            1 => Strategy::Delays { odds: generator.pick(&[1, 2, 4, 16]) },
            2 => Strategy::Priorities { demoted: [length, 4 * length].map(|length| generator.below(length)) },
            _ => Strategy::Straggler { step: generator.below(length) },
        };
        let (cut_odds, pause_odds) = (generator.pick(&[0, 8, 2]), generator.pick(&[0, 16, 4]));
        let mut aside = Generator(seed.rotate_left(32) ^ 0x5107);
        let longest = nanos(settings.longest_slow_callback) >> aside.below(5);
        let slow_callback = aside.one_in(8).then(|| (aside.below(length), longest - aside.below(longest / 2)));
        let lateness =
            (slow_callback.is_none() && aside.one_in(7)).then(|| (longest / 8, nanos(settings.longest_slow_callback)));
        let has_long_pauses = settings.longest_slow_callback > settings.longest_pause;
        let [slow_callback, lateness] = [slow_callback, lateness].map(|it| it.filter(|_| has_long_pauses));
        Self {
            generator,
            settings,
            strategy,
            cut_odds,
            pause_odds,
            steps: 0,
            has_paused: false,
            slow_callback,
            lateness,
        }
    }

    /// The priority of a new chain. 0 is the highest.
    pub(super) fn priority(&mut self) -> u8 {
        self.generator.below(PRIORITIES) as u8
    }

    /// A time in nanoseconds, or a number below `end`. 0 is always the plain choice.
    pub(super) fn draw(&mut self, kind: Kind, priority: u8, end: u64) -> u64 {
        let Self { generator, settings, .. } = self;
        let is_odd = match kind {
            Kind::Duration | Kind::Latency | Kind::Stall => return self.delay(priority),
            Kind::Lag => return if generator.one_in(8) { self.delay(priority) } else { 0 },
            Kind::Order => return generator.below(end),
            Kind::Pause => {
                if let Some((_, time)) = self.slow_callback.take_if(|(before, _)| *before == 0) {
                    return time;
                }
                self.slow_callback.iter_mut().for_each(|(before, _)| *before -= 1);
                let odds = if std::mem::replace(&mut self.has_paused, true) { self.pause_odds } else { 2 };
                return if generator.one_in(odds) { generator.below(nanos(settings.longest_pause)) } else { 0 };
            }
            Kind::Oversleep => {
                let Some((most, left)) = &mut self.lateness else { return 0 };
                let time = generator.below(*most).min(*left);
                *left -= time;
                return time;
            }
            Kind::Cut => generator.one_in(self.cut_odds),
            Kind::ShortWrite => generator.with(settings.short_writes),
            Kind::Reset => generator.with(settings.resets),
            Kind::Refusal => generator.with(settings.refusals),
            Kind::Loss => generator.with(settings.lost_datagrams),
        };
        if is_odd && end > 1 { 1 + generator.below(end - 1) } else { 0 }
    }

    fn delay(&mut self, priority: u8) -> u64 {
        let (generator, longest, step) = (&mut self.generator, nanos(self.settings.longest_delay), self.steps);
        self.steps += 1;
        let delay = match self.strategy {
            Strategy::Jitter => generator.below(200 * MICROSECOND),
            Strategy::Delays { odds } if generator.one_in(odds) => {
                let halvings = generator.below(u64::from((longest / (4 * MICROSECOND)).max(2).ilog2()));
                generator.below(longest >> halvings)
            }
            Strategy::Priorities { demoted } if demoted.contains(&step) => longest - generator.below(longest / 2),
            Strategy::Priorities { .. } => (4 * MICROSECOND + generator.below(4 * MICROSECOND)) << (2 * priority),
            Strategy::Straggler { step: slow } if slow == step => generator.below(longest),
            Strategy::Delays { .. } | Strategy::Straggler { .. } => 0,
        };
        delay.min(longest)
    }
}
