//! A choice in words.

use super::{Choice, Kind, Moment, Name, Record, Resumption, SHOWN_BYTES};
use std::fmt;
use std::time::Duration;

/// Says what a choice changed first, from the run that has it and the run that lacks it, and then what it was.
pub(crate) fn explain(choice: &Choice, with: &Record, without: &Record) -> (Option<String>, String) {
    let (Choice { key: (_, kind, _), value, subject, bytes }, time) = (choice, Duration::from_nanos(choice.value));
    let cause = match kind {
        Kind::Duration => format!("{subject} took {time:.1?}"),
        Kind::Lag => format!("{subject} was reported {time:.1?} late"),
        Kind::Latency if bytes.is_empty() => format!("a packet from {subject} took {time:.1?}"),
        Kind::Latency => {
            let (shown, rest) = bytes.split_at(bytes.len().min(SHOWN_BYTES));
            let dots = if rest.is_empty() { "" } else { "..." };
            format!("\"{}\"{dots} from {subject} took {time:.1?}", shown.escape_ascii())
        }
        Kind::Stall => format!("{subject} was held up for {time:.1?}"),
        Kind::Oversleep => format!("the loop woke {time:.1?} late"),
        Kind::Pause => format!("{time:.1?} passed before {subject}"),
        Kind::Order => format!("another socket was served before {subject}"),
        Kind::Cut => return (None, format!("a write of {subject} arrived in pieces, cut after byte {value}")),
        Kind::ShortWrite => return (None, format!("{subject} took only {value} bytes of a write")),
        Kind::Reset => return (None, format!("{subject} was reset at a write")),
        Kind::Refusal => return (None, format!("{subject} was refused")),
        Kind::Loss => return (None, format!("a datagram from {subject} was lost")),
    };
    let differ = |(a, b): &(&Moment, &Moment)| !a.is_like(b);
    let effect = with.moments.iter().zip(&without.moments).find(differ).map(|(early, late)| {
        let waiting = without.waiting_for(late).filter(|_| late.verb == "received").and_then(Resumption::location);
        format!(
            "{late} after {early}{}",
            waiting.map_or_else(String::new, |line| format!(", while {line} was waiting"))
        )
    });
    (effect, cause)
}

/// Says where two runs of one seed first differ.
pub(crate) fn parting(first: &Record, second: &Record) -> String {
    let (first, second) = (first.steps(), second.steps());
    let same = first.iter().zip(&second).take_while(|(first, second)| first == second).count();
    let [first, second] = [&first, &second].map(|steps| steps.get(same).map_or("the program ended", String::as_str));
    if first == second {
        format!(
            "Two runs that end differently have all their {same} steps in common, so they part inside a callback or a task."
        )
    } else {
        format!("Two runs part at step {}:\n  - in one, {first}\n  - in the other, {second}", same + 1)
    }
}

impl Record {
    /// The wait of the user's that ends right after one of this record's own moments.
    fn waiting_for(&self, moment: &Moment) -> Option<&Resumption> {
        let place = self.moments.iter().position(|other| std::ptr::eq(other, moment))?;
        self.resumptions.iter().find(|resumption| resumption.after == place + 1)
    }

    fn steps(&self) -> Vec<String> {
        let (mut resumptions, mut steps) = (self.resumptions.iter().peekable(), Vec::new());
        for place in 0..=self.moments.len() {
            while let Some(next) = resumptions.next_if(|next| next.after == place) {
                steps.push(format!("{} went on at {}", next.task, next.location().unwrap_or_default()));
            }
            steps.extend(self.moments.get(place).map(Moment::to_string));
        }
        steps
    }
}

impl Resumption {
    fn location(&self) -> Option<String> {
        self.lines.first()?.location()
    }
}

impl Moment {
    fn is_like(&self, other: &Self) -> bool {
        (self.subject.identity, self.verb) == (other.subject.identity, other.verb)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.subject, self.verb)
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
