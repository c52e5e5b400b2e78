//! Tells a block of Rust code in a doc comment from one that the model must read.
//!
//! To rustdoc every block without a language is Rust. People also put a patch format, a shell
//! command or JSON into one, so such a block is judged by its lines. In doubt it is not Rust, as a
//! lost description costs more than a few tokens.
//!
//! A parser would not do. `src/main.rs` and `ls -la` are valid Rust, and the compiler's lexer fails
//! the build on a word such as `don't`.

/// The labels that only a doctest has. `ignore` is not among them: it is also put on other text,
/// to keep rustdoc from running it.
const RUST_LABELS: &[&str] =
    &["rust", "rs", "no_run", "should_panic", "compile_fail", "test_harness", "standalone_crate"];

/// How the lines of patches, merge conflicts and shell sessions begin, which may quote Rust code.
const FOREIGN_MARKS: &[&str] = &["***", "@@", "<<<", "===", ">>>", "---", "+++", "$ "];

/// Whether the block with these `lines` is Rust. `language` is what follows its opening fence.
pub fn is_rust(language: &str, lines: &[&str]) -> bool {
    let labels: Vec<_> = language.split([',', ' ']).filter(|label| !label.is_empty()).collect();
    if labels.iter().any(|label| RUST_LABELS.contains(label) || label.starts_with("edition")) {
        return true;
    }
    let names_language = labels.iter().any(|label| !label.starts_with("ignore"));
    !names_language && reads_as_rust(lines)
}

fn reads_as_rust(lines: &[&str]) -> bool {
    let mut code = Vec::new();
    for line in lines.iter().map(|line| line.trim()) {
        if FOREIGN_MARKS.iter().any(|mark| line.starts_with(mark)) {
            return false;
        }
        // `# use a::b;` is a hidden line of a doctest, and `# List the files` a shell comment.
        let is_hidden = line == "#" || line.starts_with("# ");
        let line = without_comment(if is_hidden { &line[1..] } else { line });
        if !line.is_empty() && (!is_hidden || line.ends_with([';', '{', '}', ')', ']'])) {
            code.push(line);
        }
    }

    let (Some(first), Some(last)) = (code.first(), code.last()) else { return false };
    let has_statement = code.iter().any(|line| line.ends_with(';'));
    last.ends_with([';', '}', ')', '?']) && starts_rust(first, has_statement)
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with("//") {
        return "";
    }
    line.split_once(" // ").map_or(line, |(code, _)| code.trim_end())
}

/// Whether Rust code could start with `line`, and other text hardly would.
fn starts_rust(line: &str, block_has_statement: bool) -> bool {
    let is_in_path = |ch: char| ch.is_alphanumeric() || matches!(ch, '_' | ':' | '.');
    let rest = line.trim_start_matches(is_in_path);
    let word = &line[..line.len() - rest.len()];

    match word {
        "" => rest.starts_with("#[") || rest.starts_with("#!["),
        "let" | "const" | "static" => block_has_statement && rest.contains(['=', ':']),
        "use" | "extern" | "mod" => rest.ends_with([';', '{']),
        "fn" => rest.contains('('),
        "pub" | "async" | "unsafe" | "struct" | "enum" | "impl" | "trait" => {
            rest.contains(['{', ';'])
        }
        "for" | "if" | "while" | "loop" | "match" => rest.ends_with('{') && !rest.starts_with(" ("),
        _ if rest.starts_with("!(") || rest.starts_with("![") => true,
        _ if word.contains("::") => rest.starts_with(['(', '<']) || rest.starts_with(" {"),
        // `search("cats")` without a semicolon shows the model a call.
        _ => rest.starts_with('(') && block_has_statement,
    }
}

#[cfg(test)]
mod tests {
    fn is_rust(language: &str, block: &str) -> bool {
        super::is_rust(language, &block.lines().collect::<Vec<_>>())
    }

    #[test]
    fn doctests_are_rust() {
        let blocks = [
            "let order = Order::new(); // empty",
            "// Adds.\nassert_eq!(add(1, 2), 3)",
            "# use shop::Order;\n# fn main() {\nrun()\n# }",
            "#[derive(Debug)]\nstruct A;",
            "shop.sell(2)?;",
            "Order::new(\"a\")",
            "for line in lines {\n    print(line);\n}",
        ];
        for block in blocks {
            assert!(is_rust("", block) && is_rust("ignore", block), "{block}");
            assert!(!is_rust("text", block), "{block}");
        }
        assert!(is_rust("rust,ignore", "..") && is_rust("no_run", ".."));
    }

    #[test]
    fn other_blocks_are_not() {
        let blocks = [
            "*** Begin Patch\n*** End Patch",
            "fn main() {\n<<<<<<< SEARCH\nlet a = 1;\n=======\n>>>>>>> REPLACE\n}",
            "# List the files\nls -la",
            "src/main.rs",
            "{\"a\": [1, 2]}",
            "[1, 2]",
            "name = \"value\"",
            "SELECT count(*) FROM orders;",
            "search(\"cats\")",
            "use the id (if any)",
            "let me know if it doesn't work",
        ];
        for block in blocks {
            assert!(!is_rust("", block) && !is_rust("ignore", block), "{block}");
        }
    }
}
