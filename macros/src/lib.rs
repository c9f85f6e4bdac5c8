//! The attributes of [phaseloop](https://docs.rs/phaseloop). Use them through its `macros` feature.

#![forbid(unsafe_code)]

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Error, ItemFn, ReturnType, parse_quote, parse_quote_spanned};

/// Runs an `async fn` on a new loop, as `block_on` does.
///
/// `#[phaseloop::main(tokio_runtime)]` builds the loop with `Builder::tokio_runtime`.
///
/// # Panics
/// The function panics if the loop cannot start, or is stopped before the function has finished.
#[proc_macro_attribute]
pub fn main(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, Role::Main)
}

/// Makes an `async fn` a test that runs on a new loop.
///
/// `#[phaseloop::test(explore)]` runs it in the simulator under many seeds, as `sim::explore` does, and needs the `sim`
/// feature. `tokio_runtime` is as for [`macro@main`].
#[proc_macro_attribute]
pub fn test(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, Role::Test)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Main,
    Test,
}

#[derive(Default)]
struct Options {
    tokio_runtime: bool,
    explore: bool,
}

impl Options {
    fn parse(tokens: TokenStream, role: Role) -> syn::Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|option| {
            match role {
                _ if option.path.is_ident("tokio_runtime") => options.tokio_runtime = true,
                Role::Test if option.path.is_ident("explore") => options.explore = true,
                Role::Test => return Err(option.error("the options are `explore` and `tokio_runtime`")),
                Role::Main => return Err(option.error("the only option is `tokio_runtime`")),
            }
            Ok(())
        });
        parser.parse(tokens).map(|()| options)
    }
}

fn expand(options: TokenStream, item: TokenStream, role: Role) -> TokenStream {
    Options::parse(options, role)
        .and_then(|options| wrap(syn::parse(item)?, &options, role))
        .map_or_else(Error::into_compile_error, ToTokens::into_token_stream)
        .into()
}

fn wrap(mut function: ItemFn, options: &Options, role: Role) -> syn::Result<ItemFn> {
    let signature = &mut function.sig;
    if signature.asyncness.take().is_none() {
        return Err(Error::new_spanned(signature.fn_token, "this has to be an `async fn`"));
    }
    let output = match &signature.output {
        ReturnType::Type(_, output) if !matches!(**output, syn::Type::Never(_) | syn::Type::ImplTrait(_)) => {
            quote!(#output)
        }
        ReturnType::Type(..) => quote!(_),
        ReturnType::Default => quote!(()),
    };
    // With this span, reports name the user's function and not the attribute.
    let (body, span) = (&function.block, signature.ident.span());
    let tokio_runtime = options.tokio_runtime.then(|| quote!(.tokio_runtime()));
    let run: syn::Block = parse_quote_spanned! {span=> {
        let future = async #body;
        let outcome: ::std::io::Result<#output> =
            ::phaseloop::Builder::new() #tokio_runtime .build().and_then(|event_loop| event_loop.block_on(future));
        outcome.unwrap_or_else(|error| ::std::panic!("{}", error))
    }};
    *function.block = run;
    if options.explore {
        // The explorer takes the result of each run, and panics if one is an error.
        let run = &function.block;
        *function.block = parse_quote_spanned! {span=> { ::phaseloop::sim::explore(|| #run); }};
        function.sig.output = ReturnType::Default;
    }
    if role == Role::Test {
        function.attrs.push(parse_quote!(#[::core::prelude::v1::test]));
    }
    Ok(function)
}
