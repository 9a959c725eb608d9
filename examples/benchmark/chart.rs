//! Draws each plain loop's speed, relative to its hand-written twin.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

/// `ratios` has each case's name, which starts as `loop NAME, SIZE` does.
pub fn draw(path: &Path, ratios: &[(String, f64)]) -> Result<(), Box<dyn Error>> {
    let loop_of = |case: &str| case.split([' ', ',']).nth(1).unwrap_or_default().to_owned();
    let mut names: Vec<_> = ratios.iter().map(|(case, _)| loop_of(case)).collect();
    names.dedup();
    let (rows, greatest) = (names.len(), ratios.iter().map(|(_, ratio)| *ratio).fold(1.5, f64::max));

    let font = plotters::style::register_font("sans-serif", FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT);
    font.map_err(|_| "the font is not valid")?;
    let canvas = SVGBackend::new(path, (760, 20 * rows as u32 + 100)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(15)
        .x_label_area_size(45)
        .y_label_area_size(120)
        .build_cartesian_2d(0.0..1.05 * greatest, -1..rows as i32)?;
    let name_at = |&height: &i32| names.iter().rev().nth(height as usize).cloned().unwrap_or_default();
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .y_labels(rows + 2)
        .y_label_formatter(&name_at)
        .x_desc("speed, as a multiple of hand-written CUDA's")
        .draw()?;
    chart.draw_series(LineSeries::new([(1.0, -1), (1.0, rows as i32)], BLACK.stroke_width(2)))?;
    for (size, colour) in [("small", RGBColor(230, 140, 20)), ("large", RGBColor(20, 90, 190))] {
        let height = |case| names.iter().rev().position(|name| *name == loop_of(case)).unwrap_or_default() as i32;
        let cases = ratios.iter().filter(|(case, _)| case.contains(size));
        let dots =
            chart.draw_series(cases.map(|(case, ratio)| Circle::new((*ratio, height(case)), 5, colour.filled())))?;
        dots.label(size).legend(move |(x, y)| Circle::new((x + 10, y), 5, colour.filled()));
    }
    chart.configure_series_labels().label_font(("sans-serif", 16)).position(SeriesLabelPosition::UpperRight).draw()?;
    Ok(canvas.present()?)
}
