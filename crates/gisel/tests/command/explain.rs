//! `gisel explain`, and the way from writing a rule to seeing it fire.

use std::os::unix::fs::MetadataExt;

use super::{Folder, assert_has};

const SCALED: &str = "target triple = \"x86_64-linux-gnu\"
define i32 @scaled(ptr %p, i32 %x) {
  %loaded = load i32, ptr %p
  %eight = mul i32 %x, 1024
  %odd = mul i32 %eight, %loaded
  ret i32 %odd
}";

#[test]
fn firings_show_their_place_and_their_effect() {
    let text = Folder::with(&[("in.ll", SCALED)]).succeeds("gisel explain in.ll --function scaled");
    assert_has(&text, "prelegalizer-combiner: mul_power_of_two at rules/arithmetic.td:");
    assert!(text.lines().any(|line| line.starts_with("    - ") && line.contains("G_MUL")), "{text}");
    assert!(text.lines().any(|line| line.starts_with("    + ") && line.contains("G_SHL")), "{text}");
    assert_has(&text, "td/patterns/arithmetic.td:");
}

#[test]
fn a_named_rule_says_which_check_failed() {
    let folder = Folder::with(&[("in.ll", &SCALED.replace("1024", "1000"))]);
    let text = folder.succeeds("gisel explain in.ll --rule mul_power_of_two");
    assert_has(&text, "is_power_of_two");
    assert_has(&text, "1000");
    assert_has(&folder.fails("gisel explain in.ll --rule nonesuch"), "no combine rule is named 'nonesuch'");
    assert_has(&folder.fails("gisel explain in.ll --function nonesuch"), "no function named 'nonesuch'");
}

#[test]
fn every_function_of_a_real_program_is_explained() {
    let sources = [("locals.c", include_str!("../programs/locals-in-registers.c"))];
    let folder = Folder::with(&sources);
    for (target, level) in [("x86_64", "-O2"), ("x86_64", "-O0"), ("aarch64", "-O2"), ("aarch64", "-O0")] {
        folder.succeeds(&format!("clang-22 --target={target}-linux-gnu -O1 -g -S -emit-llvm locals.c"));
        let count = String::from_utf8(folder.read("locals.ll")).unwrap().matches("\ndefine ").count();
        let text = folder.succeeds(&format!("gisel explain {level} -j1 locals.ll"));
        let page = folder.succeeds(&format!("gisel explain {level} -j2 locals.ll --html -"));
        assert!(count > 3);
        assert_eq!(text.lines().filter(|line| line.starts_with("function ")).count(), count);
        assert_eq!(page.matches("<article>").count(), count);
        let main = folder.succeeds(&format!("gisel explain {level} locals.ll --function main"));
        assert!(main.starts_with("function main\n") && text.contains(&main), "{main}");
    }
}

#[test]
fn a_loaded_rule_that_never_settles_is_named_and_stopped() {
    let module = "define i32 @f(i32 %x, i32 %y) { %a = shl i32 %x, 3 %b = xor i32 %a, %y ret i32 %b }
        define i32 @main() { %r = call i32 @f(i32 3, i32 24) ret i32 %r }";
    let grows = "(G_XOR $x, $y), (G_XOR (G_NOT $x), (G_NOT $y))";
    let undoes_a_built_in_rule = "(G_SHL $x, 3), (G_MUL $x, 8)";
    let starts_late = "(G_XOR $x, $y), (G_XOR $y, $x), (when (not before_legalization))";
    for rule in [grows, undoes_a_built_in_rule, starts_late] {
        let rules = format!("include \"gisel/Combine.td\"\ndef endless : Rule<{rule}>;");
        let folder = Folder::with(&[("in.ll", module), ("mine.td", &rules)]);
        for command in ["llc -o in.s", "explain >text", "coverage", "run"] {
            let said = folder.succeeds(&format!("(gisel {command} --rules mine.td in.ll) 2>&1 >/dev/null"));
            assert_eq!(
                said,
                "gisel: warning: in.ll: in function 'f': the rule 'endless' at mine.td:2 never settles, and was stopped\n"
            );
        }
        assert!(folder.read("in.s").len() < 200_000 && folder.read("text").len() < 2_000_000);
    }
}

#[test]
fn choosing_an_instruction_in_a_browser_shows_where_it_came_from() {
    let hostile = r#"@"</script><img src=x onerror=document.title='taken'>&amp;\22""#;
    let module = SCALED.replace("@scaled", hostile).replace("  ret", &format!("  store ptr {hostile}, ptr %p\n  ret"));
    // Chooses the last multiplication, and writes down what the page then shows.
    let visitor = "<script>
        [...document.querySelectorAll('button')].findLast(line => line.textContent.includes('IMUL')).click();
        const texts = query => [...document.querySelectorAll(query)].map(element => element.textContent).join('|');
        document.body.textContent = [document.title, document.images.length, texts('h2'),
            texts('section:first-child .related'), texts('aside pre:not([hidden])')].join('\\n@@');
    </script>";
    let folder = Folder::with(&[("in.ll", &module), ("visitor", visitor)]);
    let is_root = std::fs::metadata(folder.path("in.ll")).unwrap().uid() == 0;
    let shown = folder.succeeds(&format!(
        "gisel explain in.ll --html page.html; cat visitor >> page.html
         \"${{CHROMIUM:-chromium}}\" --headless --disable-gpu --disable-quic --no-first-run --disable-sync {} \
           --disable-background-networking --disable-component-update --user-data-dir=profile --dump-dom page.html",
        if is_root { "--no-sandbox" } else { "" }
    ));
    let [title, images, name, input, rules] = shown.split("\n@@").collect::<Vec<_>>()[..] else { panic!("{shown}") };
    assert!(title.ends_with("<body>gisel explain") && images == "0", "{shown}");
    assert_has(name, "&lt;/script&gt;&lt;img src=x onerror=document.title='taken'&gt;&amp;amp;\"");
    assert!(input.contains("G_LOAD") && input.contains("G_MUL") && !input.contains("G_RETURN"), "{input}");
    assert_has(rules, "td/patterns/arithmetic.td:");
}

/// The code blocks of a section of the manual, in order.
fn blocks_in(page: &str, heading: &str) -> Vec<String> {
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1.to_owned()).collect()
}

#[test]
fn the_manual_leads_from_a_wrong_rule_to_one_that_fires() {
    let blocks = blocks_in(include_str!("../../../../docs/combines.md"), "Write, prove and load a rule");
    let [wrong, refutation, right, proof, module, firing] = &blocks[..] else { panic!("{blocks:?}") };
    let folder = Folder::with(&[("example.ll", module)]);
    for (rules, session) in [(wrong, refutation), (right, proof), (right, firing)] {
        std::fs::write(folder.path("mine.td"), rules).unwrap();
        let (command, expected) = session.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let output = folder.shell(command).output().unwrap();
        assert_eq!(output.status.success(), session != refutation, "{command}");
        assert_has(&String::from_utf8_lossy(&output.stdout), expected.lines().next().unwrap());
    }
}
