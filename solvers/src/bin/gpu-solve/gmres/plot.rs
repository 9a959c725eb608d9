//! Draws the convergence history.

use gpu_solvers::gmres::Report;
use plotters::prelude::*;

/// More points than this in one line would not be seen.
const MOST_POINTS: usize = 2000;

/// A legend with more methods than this would hide the lines, so the briefest go unnamed.
const MOST_NAMES: usize = 6;

/// The text of an SVG file, with a colour for each method.
pub fn convergence(name: &str, report: &Report, rtol: f64) -> anyhow::Result<String> {
    // A residual of zero has no place on a logarithmic scale.
    let exponents: Vec<_> = report.history.iter().map(|residual| residual.max(1e-20).log10()).collect();
    let (highest, lowest) = (exponents[0].ceil().max(0.0), exponents[exponents.len() - 1].min(rtol.max(1e-20).log10()));
    let (last, lowest) = (report.iterations.max(1), (lowest - 0.1).floor().min(highest - 1.0));
    // XML has no way to write a control character.
    let title: String = name.chars().map(|letter| if letter.is_control() { '\u{fffd}' } else { letter }).collect();

    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, (900, 560)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption(title, ("sans-serif", 24))
        .margin(20)
        .x_label_area_size(48)
        .y_label_area_size(72)
        .build_cartesian_2d(0..last, lowest..highest)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .y_labels(((highest - lowest) as usize + 1).min(12))
        .y_label_formatter(&|exponent| format!("1e{}", exponent.round() as i32))
        .x_desc("iteration")
        .y_desc("‖b − A x‖ / ‖b‖")
        .draw()?;
    if rtol.log10() >= lowest && rtol.log10() <= highest {
        chart.draw_series(DashedLineSeries::new([0, last].map(|end| (end, rtol.log10())), 6, 4, BLACK.into()))?;
    }
    let mut start = 0;
    for (index, stage) in report.stages.iter().enumerate() {
        let (end, style) = (start + stage.iterations, Palette99::pick(index).stroke_width(2));
        let shown = (start..end).step_by(1 + stage.iterations / MOST_POINTS).chain([end]);
        let line = chart.draw_series(LineSeries::new(shown.map(|k| (k, exponents[k])), style))?;
        let longer =
            report.stages.iter().enumerate().filter(|(k, other)| (other.iterations, *k) > (stage.iterations, index));
        if longer.count() < MOST_NAMES {
            line.label(stage.method.to_string()).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        start = end;
    }
    if !report.stages.is_empty() {
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerLeft).label_font(("sans-serif", 16));
        legend.background_style(WHITE.mix(0.9)).draw()?;
    }
    canvas.present()?;
    drop((chart, canvas));
    Ok(svg)
}
