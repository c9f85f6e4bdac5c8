//! A Rust program that runs a script, and gives it two functions: `cargo run -p phaseloop-js --example embed`.

use phaseloop_js::{Runtime, Script};
use std::error::Error;
use std::time::Duration;

const SCRIPT: &str = "
    const prices = await Promise.all(['tea', 'coffee'].map((item) => priceOf(item)));
    export default withTax(prices[0] + prices[1]);";

async fn price_of((item,): (String,)) -> Result<u32, String> {
    phaseloop::sleep(Duration::from_millis(10)).await;
    match &*item {
        "tea" => Ok(300),
        "coffee" => Ok(400),
        _ => Err(format!("there is no {item}")),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let runtime = Runtime::new()
        .modules(["events"])
        .function("withTax", |(cents,): (u32,)| cents.checked_add(cents / 5).ok_or("that is too much"))
        .async_function("priceOf", price_of);
    let total: u32 = runtime.run(&phaseloop_js::loop_builder().build()?, Script::module(SCRIPT))?;
    println!("{total} cents");
    Ok(())
}
