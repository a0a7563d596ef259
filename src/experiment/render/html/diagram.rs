//! The block diagram, as SVG. A column starts at each GENERATE, and where the previous one is full.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::charts::{Area, COLOURS, DrawResult, FOREGROUND, render_svg};
use crate::experiment::results::{BlockInfo, BlockKind, Scenario, Section, Statistic};

const MAX_BLOCKS_PER_COLUMN: usize = 14;
const MAX_BLOCKS: usize = 1000;
const ROW_HEIGHT: i32 = 32;
const BOX_HEIGHT: i32 = 22;
/// The x coordinates of a box's sides. Jumps within a column are drawn on the left, and others are
/// listed on the right.
const BOX_LEFT: i32 = 36;
const BOX_RIGHT: i32 = 396;
const MAX_TEXT_CHARACTERS: usize = 42;

pub(super) fn draw_diagram(scenario: &Scenario, blocks: &[BlockInfo]) -> Vec<String> {
    let entries = scenario
        .iter_matching_estimates(|key| key.is_statistic(Section::Blocks, Statistic::Entries));
    let rows = Vec::from_iter(
        (1..)
            .zip(blocks)
            .zip(entries)
            .take(MAX_BLOCKS)
            .map(|((number, block), (_, estimate))| (number, block, estimate.mean)),
    );
    let max_entries = rows.iter().map(|row| row.2).fold(1.0, f64::max);
    let segments = rows.chunk_by(|_, next| next.1.get_kind() != BlockKind::Generate);
    let columns = segments.flat_map(|segment| {
        segment.chunks(segment.len().div_ceil(segment.len().div_ceil(MAX_BLOCKS_PER_COLUMN)))
    });
    columns
        .map(|column| {
            render_svg((560, ROW_HEIGHT as u32 * column.len() as u32 + 4), |area| {
                draw_column(area, column, max_entries)
            })
        })
        .collect()
}

fn draw_arrow(area: &Area<'_>, path: &[(i32, i32)], head: [(i32, i32); 2]) -> DrawResult {
    let (x, y) = path[path.len() - 1];
    area.draw(&PathElement::new(path, FOREGROUND))?;
    area.draw(&Polygon::new(
        [(x, y), (x + head[0].0, y + head[0].1), (x + head[1].0, y + head[1].1)],
        FOREGROUND,
    ))
}

fn draw_column(area: &Area<'_>, column: &[(u16, &BlockInfo, f64)], max_entries: f64) -> DrawResult {
    let font = |side| TextStyle::from(("sans-serif", 15)).pos(Pos::new(side, VPos::Center));
    let (numbers, mut jump_count) = (column[0].0..=column[column.len() - 1].0, 0);
    let get_center_y =
        |number: u16| ROW_HEIGHT * i32::from(number - numbers.start()) + BOX_HEIGHT / 2 + 2;
    for &(number, block, entries) in column {
        let (y, shade) =
            (get_center_y(number), COLOURS[4].mix(0.08 + 0.42 * entries / max_entries));
        let corners = [(BOX_LEFT, y - BOX_HEIGHT / 2), (BOX_RIGHT, y + BOX_HEIGHT / 2)];
        area.draw(&Rectangle::new(corners, shade.filled()))?;
        area.draw(&Rectangle::new(corners, FOREGROUND.mix(0.5)))?;
        let label = block.label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
        let mut text = format!("{number}  {label}{}", block.text);
        if let Some((end, _)) = text.char_indices().nth(MAX_TEXT_CHARACTERS) {
            text.replace_range(end.., "…");
        }
        area.draw(&Text::new(text, (BOX_LEFT + 6, y), font(HPos::Left)))?;
        area.draw(&Text::new(
            format!("{entries:.0$}", usize::from(entries.fract() != 0.0)),
            (BOX_RIGHT - 6, y),
            font(HPos::Right),
        ))?;
        let mut external_exits = Vec::new();
        for &exit in &block.exits {
            if exit == number + 1 {
                let x = (BOX_LEFT + BOX_RIGHT) / 2;
                draw_arrow(
                    area,
                    &[(x, y + BOX_HEIGHT / 2), (x, y + ROW_HEIGHT - BOX_HEIGHT / 2)],
                    [(-3, -5), (3, -5)],
                )?;
            } else if numbers.contains(&exit) {
                jump_count += 1;
                let (x, to) = (BOX_LEFT - 8 - 5 * (jump_count % 6), get_center_y(exit) - 4);
                draw_arrow(
                    area,
                    &[(BOX_LEFT, y + 4), (x, y + 4), (x, to), (BOX_LEFT, to)],
                    [(-5, -3), (-5, 3)],
                )?;
            } else {
                external_exits.push(exit.to_string());
            }
        }
        if !external_exits.is_empty() {
            area.draw(&Text::new(
                format!("→ {}", external_exits.join(", ")),
                (BOX_RIGHT + 6, y),
                font(HPos::Left),
            ))?;
        }
    }
    Ok(())
}
