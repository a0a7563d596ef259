//! Converts the manual of the `gpss` crate to rustdoc pages. Only its `manual` feature uses this.
//!
//! The Markdown files link to each other by file name, as GitHub requires. Rustdoc puts each page
//! in a directory of its own, so those links have to be rewritten.

#![forbid(unsafe_code)]

use std::path::Path;

use proc_macro::{Literal, TokenStream, TokenTree};

const SOURCE_URL: &str =
    concat!("https://docs.rs/crate/gpss/", env!("CARGO_PKG_VERSION"), "/source");

/// Expands to a string literal with the text of a page, such as `"blocks.md"`, from the calling
/// package's `docs` directory. Its links are rewritten for a module under `gpss::manual`.
#[proc_macro]
pub fn include_page(file_name: TokenStream) -> TokenStream {
    let package_directory = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let path =
        Path::new(&package_directory).join("docs").join(file_name.to_string().trim_matches('"'));
    let markdown = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    TokenTree::from(Literal::string(&rewrite_links(&markdown))).into()
}

/// Rewrites the target of each inline link outside code blocks and code spans.
fn rewrite_links(markdown: &str) -> String {
    let (mut output, mut is_in_code_block) = (String::new(), false);
    for line in markdown.lines() {
        is_in_code_block ^= line.trim_start().starts_with("```");
        let mut rest = line;
        while !is_in_code_block
            && let Some((prefix, suffix)) = rest.split_once("](")
            && let Some((target, suffix)) = suffix.split_once(')')
        {
            let preceding_text = &line[..line.len() - rest.len() + prefix.len()];
            let is_in_code_span = preceding_text.matches('`').count() % 2 == 1;
            let target = if is_in_code_span { target.to_owned() } else { convert_target(target) };
            output += &format!("{prefix}]({target})");
            rest = suffix;
        }
        output.extend([rest, "\n"]);
    }
    output
}

/// Converts a link `target` that is relative to `docs` into one that works from a rustdoc page.
fn convert_target(target: &str) -> String {
    let (path, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    match (path.strip_prefix("../"), path.strip_suffix(".md")) {
        _ if path.is_empty() || path.contains(':') => target.to_owned(),
        (Some(package_path), _) => format!("{SOURCE_URL}/{package_path}"),
        (None, Some(page)) => format!("../{page}/index.html{fragment}"),
        (None, None) => format!("{SOURCE_URL}/docs/{path}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{SOURCE_URL, rewrite_links};

    #[test]
    fn page_links_point_to_sibling_modules() {
        assert_eq!(
            rewrite_links("[`a`](plus.md) and [b](blocks.md#seize)."),
            "[`a`](../plus/index.html) and [b](../blocks/index.html#seize).\n"
        );
    }

    #[test]
    fn file_links_point_to_the_published_source() {
        assert_eq!(
            rewrite_links("![a](a.png) [b](../README.md#b)"),
            format!("![a]({SOURCE_URL}/docs/a.png) [b]({SOURCE_URL}/README.md)\n")
        );
    }

    #[test]
    fn code_fragments_and_urls_are_unchanged() {
        let markdown = "[a](#b) [c](https://rustup.rs/d.md) `e[0](f)`\n```sh\ng[0](h)\n```\n";
        assert_eq!(rewrite_links(markdown), markdown);
    }
}
