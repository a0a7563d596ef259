//! The charts, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::experiment::render::table::try_estimate;
use crate::experiment::results::{Figure, Results, Scenario, Section, Series, Statistic};
use crate::experiment::statistics::Estimate;
use crate::experiment::statistics::trend::{self, WINDOW_COUNT};

pub(super) const FONT: (&str, u32) = ("sans-serif", 15);
pub(super) const FOREGROUND: RGBColor = RGBColor(28, 39, 51);
/// The Okabe-Ito palette, which is distinguishable with colour blindness.
pub(super) const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(90, 90, 90),
];
const CHART_SIZE: (u32, u32) = (560, 300);
/// The maximum number of charts of one kind for a scenario.
const MAX_CHARTS: usize = 12;
const MAX_BARS_PER_CHART: usize = 30;
const MAX_MARKERS: usize = 60;
/// `plotters` cannot compute ticks for a larger value.
const MAX_MAGNITUDE: f64 = 1e150;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type DrawResult = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) fn render_svg(size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> DrawResult) -> String {
    let mut svg = String::new();
    let result = {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        draw(&area).and_then(|()| area.present())
    };
    result.map_or_else(|_| "<p>This cannot be drawn.</p>".to_owned(), |()| svg)
}

/// Returns a range that covers `values` with a margin. It is never empty or infinite, since
/// `plotters` could not compute ticks for it.
fn compute_axis_range(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let values = values.into_iter().filter(|value| value.abs() < MAX_MAGNITUDE);
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let margin = ((high - low) * 0.04).max(low.abs().max(high.abs()) * 1e-6);
    match low <= high {
        true if margin < 1e-150 => 0.0..1.0,
        true => (if low == 0.0 { 0.0 } else { low - margin })..high + margin,
        false => 0.0..1.0,
    }
}

fn format_tick(number: &f64) -> String {
    format!("{}", *number as f32)
}

type Chart<'a, 'b> = ChartContext<
    'a,
    SVGBackend<'b>,
    Cartesian2d<plotters::coord::types::RangedCoordf64, plotters::coord::types::RangedCoordf64>,
>;

fn create_chart<'a, 'b>(
    area: &'a Area<'b>,
    caption: &str,
    (x_name, x): (&str, Range<f64>),
    y: Range<f64>,
) -> Result<Chart<'a, 'b>, DrawingAreaErrorKind<std::io::Error>> {
    let mut builder = ChartBuilder::on(area);
    builder
        .caption(caption, ("sans-serif", 18))
        .margin(8)
        .margin_right(20)
        .x_label_area_size(40)
        .y_label_area_size(56);
    let mut chart = builder.build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .bold_line_style(FOREGROUND.mix(0.08))
        .x_labels(7)
        .y_labels(6)
        .x_desc(x_name)
        .label_style(FONT);
    mesh.x_label_formatter(&format_tick).y_label_formatter(&format_tick).draw()?;
    Ok(chart)
}

type Curves = Vec<Curve>;
/// A name, and points as `(x, y, half_width)`.
type Curve = (String, Vec<(f64, f64, Option<f64>)>);

fn draw_curves(area: &Area<'_>, caption: &str, x_name: &str, curves: &[Curve]) -> DrawResult {
    let points = || curves.iter().flat_map(|(_, points)| points);
    let heights = points()
        .flat_map(|&(_, y, half_width)| {
            [y - half_width.unwrap_or(0.0), y + half_width.unwrap_or(0.0)]
        })
        .chain([0.0]);
    let (plot, legend) =
        area.split_horizontally(CHART_SIZE.0 - if curves[0].0.is_empty() { 0 } else { 150 });
    let mut chart = create_chart(
        &plot,
        caption,
        (x_name, compute_axis_range(points().map(|point| point.0))),
        compute_axis_range(heights),
    )?;
    for (index, ((name, points), colour)) in (0..).zip(curves.iter().zip(COLOURS)) {
        chart.draw_series(LineSeries::new(
            points.iter().map(|&(x, y, _)| (x, y)),
            colour.stroke_width(2),
        ))?;
        let bars = points.iter().filter_map(|&(x, y, half_width)| {
            Some(ErrorBar::new_vertical(x, y - half_width?, y, y + half_width?, colour.filled(), 6))
        });
        chart.draw_series(bars)?;
        legend.draw(&Rectangle::new(
            [(0, 44 + 20 * index), (10, 48 + 20 * index)],
            colour.filled(),
        ))?;
        legend.draw(&Text::new(name.as_str(), (14, 40 + 20 * index), ("sans-serif", 14)))?;
    }
    Ok(())
}

/// Plots `key` against the last sweep, with a curve per setting of the other sweeps. A scenario
/// with no steady state has no point.
pub(super) fn draw_sweep(results: &Results, key: &Figure) -> String {
    let Some((input, values)) = results.design.sweeps.last() else { return String::new() };
    let curves = results.scenarios().chunks(values.len()).map(|scenarios| {
        let others = scenarios[0].setting().take(results.design.sweeps.len() - 1);
        let points = scenarios.iter().zip(values).filter_map(|(scenario, &x)| {
            try_estimate(scenario, key)
                .filter(|estimate| estimate.is_steady && estimate.count > 0)
                .map(|estimate| {
                    (
                        x,
                        estimate.mean,
                        Some(if estimate.half_width.is_finite() {
                            estimate.half_width
                        } else {
                            0.0
                        }),
                    )
                })
        });
        let mut points = Vec::from_iter(points);
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        (Vec::from_iter(others.map(|(input, value)| format!("{input} {value}"))).join(", "), points)
    });
    let curves: Curves = curves.filter(|(_, points): &(_, Vec<_>)| !points.is_empty()).collect();
    let charts = curves.chunks(COLOURS.len()).take(MAX_CHARTS);
    charts
        .map(|curves| {
            render_svg(CHART_SIZE, |area| draw_curves(area, &key.to_string(), input, curves))
        })
        .collect()
}

/// Plots the mean length of each queue and user chain over time, or the number of transactions if
/// there is neither.
pub(super) fn draw_queue_lengths(scenario: &Scenario) -> Vec<String> {
    let Some([start, end]) = scenario.get_period() else { return Vec::new() };
    let collect_curves = |sections: &[Section]| -> Curves {
        let series = scenario
            .iter_series_columns()
            .filter(|&first| sections.iter().any(|&section| scenario.keys[first].is_in(section)));
        let curves = series.take(MAX_CHARTS * COLOURS.len()).map(|first| {
            let time = |window: u32| {
                start + (end - start) * (f64::from(window) + 0.5) / WINDOW_COUNT as f64
            };
            let points = (0..)
                .zip(trend::average_windows(&scenario.get_windows(first)))
                .map(|(window, y)| (time(window), y, None));
            (scenario.keys[first].name.clone(), points.collect())
        });
        curves.collect()
    };
    let (caption, curves) = match collect_curves(&[Section::Queues, Section::UserChains]) {
        none if none.is_empty() => {
            ("Transactions in the model", collect_curves(&[Section::Population]))
        }
        curves => ("Mean queue length", curves),
    };
    curves
        .chunks(COLOURS.len())
        .map(|chunk| render_svg(CHART_SIZE, |area| draw_curves(area, caption, "time", chunk)))
        .collect()
}

/// Plots `series`. `get_point` returns the height of a value, and the half-width of its interval.
pub(super) fn draw_series<T>(
    series: &Series<T>,
    get_point: impl Fn(&T) -> (f64, Option<f64>),
) -> String {
    let has_markers = series.times.len() <= MAX_MARKERS;
    let points = series
        .times
        .iter()
        .zip(series.values.iter().map(get_point))
        .filter(|(_, (y, _))| y.abs() < MAX_MAGNITUDE);
    let points =
        Vec::from_iter(points.map(|(&x, (y, half_width))| {
            (x, y, half_width.filter(|&width| width < MAX_MAGNITUDE))
        }));
    // The extremes of each group keep the outline of a series that has more points than pixels.
    let groups =
        points.chunks(points.len().div_ceil(CHART_SIZE.0 as usize).max(1)).flat_map(|group| {
            let compare = |a: &&(f64, f64, _), b: &&(f64, f64, _)| a.1.total_cmp(&b.1);
            let mut extremes = Vec::from_iter(
                group
                    .iter()
                    .min_by(compare)
                    .into_iter()
                    .chain(group.iter().max_by(compare))
                    .copied(),
            );
            extremes.sort_by(|a, b| a.0.total_cmp(&b.0));
            extremes.dedup();
            extremes
        });
    let points = Vec::from_iter(groups);
    let bound = |sign: f64| {
        Vec::from_iter(
            points.iter().filter_map(|&(x, y, half_width)| Some((x, y + sign * half_width?))),
        )
    };
    let band = Vec::from_iter(bound(1.0).into_iter().chain(bound(-1.0).into_iter().rev()));
    render_svg(CHART_SIZE, |area| {
        let heights =
            points.iter().map(|point| point.1).chain(band.iter().map(|point| point.1)).chain([0.0]);
        let x = compute_axis_range(series.times.iter().copied());
        let mut chart = create_chart(area, &series.name, ("time", x), compute_axis_range(heights))?;
        chart.draw_series([Polygon::new(band.clone(), COLOURS[0].mix(0.2))])?;
        let line = LineSeries::new(
            points.iter().map(|&(x, y, _)| (x, y)),
            COLOURS[0].filled().stroke_width(2),
        );
        chart.draw_series(line.point_size(if has_markers { 2 } else { 0 })).map(drop)
    })
}

/// Plots the elements of the array `name` as bars.
pub(super) fn draw_array(name: &str, values: &[f64]) -> String {
    render_svg(CHART_SIZE, |area| {
        let y = compute_axis_range(values.iter().copied().chain([0.0]));
        let mut chart = create_chart(area, name, ("index", 0.5..values.len() as f64 + 0.5), y)?;
        let bars = (1u32..)
            .map(f64::from)
            .zip(values)
            .map(|(x, &y)| Rectangle::new([(x - 0.45, 0.0), (x + 0.45, y)], COLOURS[0].filled()));
        chart.draw_series(bars).map(drop)
    })
}

/// Omits the middle of a long name, since similar names differ at either end.
fn abbreviate_name(name: &str) -> String {
    match name.chars().count() {
        len @ 15.. => String::from_iter(
            name.chars().take(6).chain(['\u{2026}']).chain(name.chars().skip(len - 7)),
        ),
        _ => name.to_owned(),
    }
}

pub(super) fn draw_utilizations(scenario: &Scenario) -> Vec<String> {
    let estimates = Vec::from_iter(
        scenario
            .iter_matching_estimates(|key| key.get_statistic() == Some(Statistic::Utilization))
            .take(MAX_CHARTS * MAX_BARS_PER_CHART),
    );
    let draw = |area: &Area<'_>, bars: &[(&Figure, Estimate)]| {
        const LEFT: i32 = 130;
        let x = |fraction: f64| LEFT + (300.0 * fraction.clamp(0.0, 1.0)) as i32;
        for (top, (key, estimate)) in (8..).step_by(26).zip(bars) {
            area.draw(&Text::new(abbreviate_name(&key.name), (0, top + 4), FONT))?;
            area.draw(&Rectangle::new(
                [(LEFT, top), (x(1.0), top + 18)],
                FOREGROUND.mix(0.07).filled(),
            ))?;
            area.draw(&Rectangle::new(
                [(LEFT, top), (x(estimate.mean), top + 18)],
                COLOURS[4].filled(),
            ))?;
            if estimate.half_width.is_finite() {
                area.draw(&PathElement::new(
                    [(x(estimate.low()), top + 9), (x(estimate.high()), top + 9)],
                    FOREGROUND.stroke_width(2),
                ))?;
            }
            let label = if scenario.replications() == 1 {
                format!("{:.3}", estimate.mean)
            } else {
                format!("{estimate:.3}")
            };
            area.draw(&Text::new(label, (x(1.0) + 8, top + 4), FONT))?;
        }
        Ok(())
    };
    estimates
        .chunks(MAX_BARS_PER_CHART)
        .map(|bars| {
            render_svg((CHART_SIZE.0, 16 + 26 * bars.len() as u32), |area| draw(area, bars))
        })
        .collect()
}

/// Plots the mean frequency of each table class. The first and last, which are unbounded, are
/// lighter.
pub(super) fn draw_histograms(scenario: &Scenario) -> Vec<String> {
    let draw_histogram =
        |((Figure { name, .. }, first), (_, width)): ((&Figure, Estimate), (_, Estimate))| {
            let (first, width) = (first.mean, width.mean);
            let classes = scenario.iter_matching_estimates(|key| {
                key.name == *name && key.is_statistic(Section::Tables, Statistic::Frequency)
            });
            let mut classes =
                Vec::from_iter(classes.map(|(key, estimate)| {
                    (first + width * (f64::from(key.index) - 1.0), estimate)
                }));
            let open_ends = [classes.first()?.0, classes.last()?.0];
            classes.truncate(classes.iter().rposition(|(_, estimate)| estimate.mean > 0.0)? + 1);
            let caption =
                format!("{name}{}", if classes[0].1.is_steady { "" } else { " (no steady state)" });
            Some(render_svg(CHART_SIZE, |area| {
                let x =
                    compute_axis_range(classes.iter().flat_map(|&(high, _)| [high - width, high]));
                let mut chart = create_chart(
                    area,
                    &caption,
                    ("value", x),
                    compute_axis_range(classes.iter().map(|class| class.1.mean).chain([0.0])),
                )?;
                let bars =
                    classes.iter().filter(|class| class.1.mean > 0.0).map(|&(high, estimate)| {
                        let colour =
                            COLOURS[0].mix(if open_ends.contains(&high) { 0.4 } else { 1.0 });
                        Rectangle::new(
                            [(high - 0.95 * width, 0.0), (high, estimate.mean)],
                            colour.filled(),
                        )
                    });
                chart.draw_series(bars).map(drop)
            }))
        };
    let iter_table_estimates = |statistic| {
        scenario.iter_matching_estimates(move |key| key.is_statistic(Section::Tables, statistic))
    };
    iter_table_estimates(Statistic::FirstLimit)
        .zip(iter_table_estimates(Statistic::ClassWidth))
        .filter_map(draw_histogram)
        .take(MAX_CHARTS)
        .collect()
}
