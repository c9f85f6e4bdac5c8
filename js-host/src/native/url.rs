//! URLs, by the `url` crate.

use super::convert::to_js;
use super::{Exports, Js, Text};
use rquickjs::Result;
use rquickjs::convert::List;
use rquickjs::function::Opt;
use std::collections::HashMap;
use url::{Url, form_urlencoded, quirks};

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("parseUrl", |Text(input), Opt(base): Opt<Option<Text>>| {
        let base = base.flatten().map(|Text(base)| Url::parse(&base)).transpose().ok()?;
        Url::options().base_url(base.as_ref()).parse(&input).ok().map(Js)
    })?;
    exports.add("changeUrl", |href: String, field: String, Text(value)| change(&href, &field, &value).map(Js))?;
    exports.add("parseForm", |Text(query)| {
        Vec::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned().map(List))
    })?;
    exports.add("formatForm", |pairs: Vec<List<(Text, Text)>>| {
        let pairs = pairs.into_iter().map(|List((Text(name), Text(value)))| (name, value));
        form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    })?;
    exports.add("domainToAscii", |Text(domain)| quirks::domain_to_ascii(&domain))?;
    exports.add("domainToUnicode", |Text(domain)| quirks::domain_to_unicode(&domain))
}

fn change(href: &str, field: &str, value: &str) -> Option<Url> {
    let mut url = Url::parse(href).ok()?;
    // A value that is refused changes nothing.
    match field {
        "protocol" => _ = quirks::set_protocol(&mut url, value),
        "username" => _ = quirks::set_username(&mut url, value),
        "password" => _ = quirks::set_password(&mut url, value),
        "host" => _ = quirks::set_host(&mut url, value),
        "hostname" => _ = quirks::set_hostname(&mut url, value),
        "port" => _ = quirks::set_port(&mut url, value),
        "pathname" => quirks::set_pathname(&mut url, value),
        "search" => quirks::set_search(&mut url, value),
        _ => quirks::set_hash(&mut url, value),
    }
    Some(url)
}

to_js! {
    Url, |url, ctx| HashMap::from([
        ("href", quirks::href(&url)),
        ("origin", &quirks::origin(&url)),
        ("protocol", quirks::protocol(&url)),
        ("username", quirks::username(&url)),
        ("password", quirks::password(&url)),
        ("host", quirks::host(&url)),
        ("hostname", quirks::hostname(&url)),
        ("port", quirks::port(&url)),
        ("pathname", quirks::pathname(&url)),
        ("search", quirks::search(&url)),
        ("hash", quirks::hash(&url)),
    ]);
}
