//! The contact sheet: every case's frames, with the targets side by side.

use super::Verdict;
use crate::process::write_if_changed;
use anyhow::Result;
use html_escape::{encode_double_quoted_attribute, encode_text};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

const HEAD: &str = "<!doctype html><meta charset=utf-8><title>retrohal smoke</title><style>\
body{font:14px system-ui;background:#181820;color:#ddd}section{display:flex;gap:1em;align-items:start}\
figure{margin:0;max-width:400px}img{display:block;max-width:100%;image-rendering:pixelated}.failed{color:#f77}</style>";

pub fn write(out: &Path, verdicts: &[Verdict]) -> Result<PathBuf> {
    let mut cases = BTreeMap::<_, Vec<_>>::new();
    verdicts.iter().for_each(|verdict| cases.entry(&verdict.case).or_default().push(verdict));
    let mut html = HEAD.to_owned();
    for (case, verdicts) in cases {
        write!(html, "<h2>{}</h2><section>", encode_text(case))?;
        for Verdict { target, emulator, failure, .. } in verdicts {
            let (class, text) = failure.as_deref().map_or(("passed", "ok"), |failure| ("failed", failure));
            write!(
                html,
                "<figure><figcaption class={class}>{target}, {}: {}</figcaption>",
                encode_text(emulator),
                encode_text(text)
            )?;
            let names =
                ["frame.png", "right.png", "bottom.png"].into_iter().chain(failure.iter().map(|_| "difference.png"));
            for path in names.map(|name| format!("{target}/{case}/{name}")).filter(|path| out.join(path).exists()) {
                write!(html, "<img alt src=\"{}\">", encode_double_quoted_attribute(&path))?;
            }
            html += "</figure>";
        }
        html += "</section>";
    }
    let page = out.join("index.html");
    write_if_changed(&page, html.as_bytes())?;
    Ok(page)
}
