//! The page of `gisel explain --html`. Its script only reads numbers, so the input's text is never more than text.

use std::fmt::Write;

use html_escape::encode_text;

use super::describe_firing;
use crate::pipeline::{History, HistoryStage as Stage};

pub fn render(histories: &[History]) -> String {
    let functions: String = histories.iter().map(function).collect();
    let (before, after) = include_str!("page.html").split_once("<!-- functions -->").unwrap_or_default();
    [before, &functions, after].concat()
}

fn function(history: &History) -> String {
    let mut html = format!("<article><h2>{}</h2>", encode_text(&history.name));
    if !history.calls.is_empty() {
        let calls: String = history.calls.iter().map(|call| format!("<li>{}</li>", encode_text(call))).collect();
        _ = write!(html, "<details><summary>Calls</summary><ul>{calls}</ul></details>");
    }
    html += "<div class=\"passes\">";
    let is_unchanged =
        |a: &Stage, b: &Stage| a.lines.iter().map(|line| &line.text).eq(b.lines.iter().map(|line| &line.text));
    for run in history.stages.chunk_by(is_unchanged) {
        _ = write!(html, "<section><h3>{}</h3><div class=\"lines\">", run[0].pass.name());
        for line in &run[0].lines {
            let text = encode_text(&line.text);
            _ = match line.origin {
                None => write!(html, "<p>{text}</p>"),
                Some(origin) => {
                    let all: Vec<String> = history.origins_of(origin).iter().map(u32::to_string).collect();
                    write!(html, "<button data-origin=\"{origin}\" data-from=\"{}\">{text}</button>", all.join(" "))
                }
            };
        }
        html += "</div></section>";
    }
    html += "</div><aside aria-live=\"polite\"><h3>Choose an instruction to see where it came from</h3>";
    for stage in &history.stages {
        for firing in &stage.firings {
            let text = format!("{}: {}", stage.pass.name(), describe_firing(firing, "  "));
            _ = write!(html, "<pre hidden data-origin=\"{}\">{}</pre>", firing.origin, encode_text(&text));
        }
    }
    html + "</aside></article>\n"
}
