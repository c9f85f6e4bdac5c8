//! A choice in words.

use super::{Choice, Kind, Moment, Name, Record};
use std::fmt;
use std::time::Duration;

/// Says what a choice was and, from the run that has it and the run that lacks it, what it changed first.
pub(crate) fn explain(choice: &Choice, with: &Record, without: &Record) -> String {
    let (Choice { key: (_, kind, _), value, subject }, time) = (choice, Duration::from_nanos(choice.value));
    let cause = match kind {
        Kind::Duration => format!("{subject} took {time:.1?}"),
        Kind::Lag => format!("{subject} was reported {time:.1?} late"),
        Kind::Latency => format!("a packet from {subject} took {time:.1?}"),
        Kind::Stall => format!("{subject} was held up for {time:.1?}"),
        Kind::Pause => format!("{time:.1?} passed before {subject}"),
        Kind::Order => format!("another socket was served before {subject}"),
        Kind::Cut => return format!("a write of {subject} arrived in pieces, cut after byte {value}"),
        Kind::ShortWrite => return format!("{subject} took only {value} bytes of a write"),
        Kind::Reset => return format!("{subject} was reset at a write"),
        Kind::Refusal => return format!("{subject} was refused"),
        Kind::Loss => return format!("a datagram from {subject} was lost"),
    };
    let differ = |(a, b): &(&Moment, &Moment)| (a.subject.identity, a.verb) != (b.subject.identity, b.verb);
    match with.moments.iter().zip(&without.moments).find(differ) {
        Some((early, late)) => {
            format!("{} {} after {} {}, because {cause}", late.subject, late.verb, early.subject, early.verb)
        }
        None => cause,
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, site, number) = self.identity;
        write!(f, "the {}", self.text)?;
        site.map_or(Ok(()), |site| write!(f, " at {site}"))?;
        if number > 1 { write!(f, " (no. {number})") } else { Ok(()) }
    }
}
