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

/// What Rust code is full of, and other languages with calls, loops and semicolons mostly lack.
const RUST_SIGNS: &[&str] =
    &["::", "!(", "![", "?;", "(&", " &", "let ", "fn ", ".await", ".unwrap(", ".expect("];

/// Words of JavaScript, which has `let` and `const` too.
const JAVASCRIPT_SIGNS: &[&str] = &["console.", "function ", "function(", " === ", "= await "];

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
    let has_sign =
        |signs: &[&str]| code.iter().any(|line| signs.iter().any(|it| line.contains(it)));
    if has_sign(JAVASCRIPT_SIGNS) || code.iter().any(|line| has_single_quoted_word(line)) {
        return false;
    }
    let block = Block {
        has_statement: code.iter().any(|line| line.ends_with(';')),
        has_rust_sign: has_sign(RUST_SIGNS),
    };
    last.ends_with([';', '}', ')', '?']) && starts_rust(first, &block)
}

/// What the lines of a block show together.
struct Block {
    has_statement: bool,
    has_rust_sign: bool,
}

/// Whether `line` has a string such as `'Ada'` outside double quotes. It is no `char` or lifetime.
fn has_single_quoted_word(line: &str) -> bool {
    let is_word = |text: &str| text.chars().count() > 1 && text.chars().all(char::is_alphanumeric);
    line.split('"').step_by(2).any(|code| {
        let pieces: Vec<_> = code.split('\'').collect();
        pieces.windows(3).any(|around| is_word(around[1]))
    })
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with("//") {
        return "";
    }
    line.split_once(" // ").map_or(line, |(code, _)| code.trim_end())
}

/// Whether Rust code could start with `line`, and other text hardly would.
fn starts_rust(line: &str, block: &Block) -> bool {
    let is_in_path = |ch: char| ch.is_alphanumeric() || matches!(ch, '_' | ':' | '.');
    let rest = line.trim_start_matches(is_in_path);
    let word = &line[..line.len() - rest.len()];

    match word {
        "" => rest.starts_with("#[") || rest.starts_with("#!["),
        "let" => block.has_statement && rest.contains(['=', ':']),
        "const" | "static" => {
            let declared = rest.split_once('=').map_or(rest, |(declared, _)| declared);
            block.has_statement && declared.contains(':')
        }
        "use" => rest.ends_with([';', '{']) && block.has_rust_sign,
        "extern" | "mod" => rest.ends_with([';', '{']),
        "fn" => rest.contains('('),
        "pub" | "async" | "unsafe" | "struct" | "enum" | "impl" | "trait" => {
            rest.contains(['{', ';'])
        }
        "for" | "if" | "while" | "loop" | "match" => {
            rest.ends_with('{') && !rest.starts_with(" (") && block.has_rust_sign
        }
        _ if rest.starts_with("!(") || rest.starts_with("![") => true,
        _ if word.contains("::") => rest.starts_with(['(', '<']) || rest.starts_with(" {"),
        // `search("cats");` may show the model a call, as no doctest can make one without a `use`.
        _ => rest.starts_with('(') && block.has_statement && block.has_rust_sign,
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
            "const MAX: u8 = 3;",
            "let split: Split<'a, 'b> = text.split('x');",
            "let order = Order::new(); // empty",
            "// Adds.\nassert_eq!(add(1, 2), 3)",
            "# use shop::Order;\n# fn main() {\nrun()\n# }",
            "#[derive(Debug)]\nstruct A;",
            "shop.sell(2)?;",
            "Order::new(\"a\")",
            "for line in lines {\n    print(&line);\n}",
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
            "move(3, 4);\nturn(90);",
            "const total = items.map(x => x.price);",
            "let user = db.users.find({name: 'Ada'});",
            "let total = 3;\nconsole.log(total);",
            "use shop;\nSELECT * FROM orders;",
            "if x > 3 {\n    stop\n}",
            "use the id (if any)",
            "let me know if it doesn't work",
        ];
        for block in blocks {
            assert!(!is_rust("", block) && !is_rust("ignore", block), "{block}");
        }
    }
}
