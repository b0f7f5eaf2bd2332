//! The layers as a stack of boxes. Imports that run down are drawn on its left, and leaks on its right.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{MOST_UNFOLDED, finding_id, pointer};
use crate::printable;
use crate::report::layering::Layering;
use crate::report::{Report, counted};

const BOX_WIDTH: usize = 260;
const BOX_HEIGHT: usize = 48;
const ROW_HEIGHT: usize = 62;
/// How much further out an arrow swings for each layer that it spans.
const LANE_WIDTH: usize = 34;
const LONGEST_NAME: usize = 28;

/// The positions of the findings that lead from one layer to another.
type Leaks = BTreeMap<(usize, usize), Vec<usize>>;

pub(super) fn section(report: &Report, layering: &Layering) -> Markup {
    let mut leaks = Leaks::new();
    for (position, finding) in report.findings.iter().enumerate() {
        let ends = layering.layer_of(finding.path()).zip(finding.reached_layer).filter(|(from, to)| from != to);
        ends.into_iter().for_each(|ends| leaks.entry(ends).or_default().push(position));
    }
    let name = |layer: usize| printable(&layering.layers[layer].name);
    let is_short = leaks.values().flatten().count() + leaks.len() <= MOST_UNFOLDED / 2;
    html! {
        section #layers {
            h2 { "Layers" }
            @if layering.layers.is_empty() {
                p { "None are declared. List them in " code { "auditscan.toml" } " to see their imports and leaks here." }
            } @else {
                div.layers {
                    (drawing(report, layering, &leaks))
                    div {
                        p.quiet { "Grey arrows count imports that run down, as they may. Red arrows count leaks." }
                        @if leaks.is_empty() { p { "This report holds no leak between layers." } }
                        @for (&(from, to), found) in &leaks {
                            details.leak open[is_short] {
                                summary { b { (name(from)) " → " (name(to)) } ": " (counted(found.len(), "leak")) }
                                ul { @for &position in found {
                                    @if let Some(location) = &report.findings[position].location {
                                        li { a href={ "#" (finding_id(position)) } { (pointer(location)) } }
                                    }
                                } }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn drawing(report: &Report, layering: &Layering, leaks: &Leaks) -> Markup {
    let margin = |longest: Option<usize>| (longest.unwrap_or(0) + 1) * LANE_WIDTH;
    let left = margin(layering.imports.keys().map(|(from, to)| from.abs_diff(*to)).max());
    let right = margin(leaks.keys().map(|(from, to)| from.abs_diff(*to)).max());
    let (width, height) = (left + BOX_WIDTH + right, layering.layers.len() * ROW_HEIGHT);
    let title = |(from, to): (usize, usize), what: String| {
        printable(&format!("{} → {}: {what}", layering.layers[from].name, layering.layers[to].name))
    };
    html! {
        svg width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } aria-label="The layers, from the top" {
            @for (position, layer) in layering.layers.iter().enumerate() {
                @let files = layering.members.values().filter(|&&own| own == position).count();
                @let found = report.findings.iter().filter(|found| layering.layer_of(found.path()) == Some(position));
                @let name = printable(&layer.name);
                g transform={ "translate(" (left) " " (position * ROW_HEIGHT + 1) ")" } {
                    title { (name) }
                    rect width=(BOX_WIDTH) height=(BOX_HEIGHT) rx="8" {}
                    text.name x=(BOX_WIDTH / 2) y="20" {
                        (name.chars().take(LONGEST_NAME).collect::<String>())
                        @if name.chars().count() > LONGEST_NAME { "…" }
                    }
                    text x=(BOX_WIDTH / 2) y="38" {
                        (counted(files, "file")) " · " (counted(found.count(), "finding"))
                        @if layer.is_source_truth { " · source truth" }
                    }
                }
            }
            g transform={ "translate(" (left) ")" } {
                @for (&ends, &count) in &layering.imports {
                    g.import { title { (title(ends, counted(count, "import"))) } (arrow(ends, count, -1)) }
                }
            }
            g transform={ "translate(" (left + BOX_WIDTH) ")" } {
                @for (&ends, found) in leaks {
                    a.leak href={ "#" (finding_id(found[0])) } {
                        title { (title(ends, counted(found.len(), "leak"))) }
                        (arrow(ends, found.len(), 1))
                    }
                }
            }
        }
    }
}

/// An arc from one box to another, on the side of the stack that the sign gives, with its count at the apex.
fn arrow((from, to): (usize, usize), count: usize, side: isize) -> Markup {
    // Arrows leave and enter a box off its middle, each on the half that faces the other end.
    let lean = if from < to { 10 } else { -10 };
    let middle = |layer: usize| (layer * ROW_HEIGHT + BOX_HEIGHT / 2) as isize;
    let (start, end) = (middle(from) + lean, middle(to) - lean);
    let apex = side * (from.abs_diff(to) * LANE_WIDTH) as isize;
    // A cubic curve reaches three quarters of the way to its control points.
    let (control, barb) = (apex * 4 / 3, side * 8);
    html! {
        path.line d=(format!("M0 {start}C{control} {start} {control} {end} {barb} {end}")) {}
        path.tip d=(format!("M0 {end}l{barb} -4v8z")) {}
        text x=(apex) y=((start + end) / 2 + 4) { (count) }
    }
}
