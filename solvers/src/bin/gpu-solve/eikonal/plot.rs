//! Draws arrival times, in bands whose edges are the front at even steps of time.

use gpu_runtime::Array;
use plotters::prelude::*;

/// In pixels, for the longer and the shorter side of the grid.
const LONGEST: f64 = 800.0;
const SHORTEST: f64 = 160.0;

const NEVER_REACHED: RGBColor = RGBColor(200, 200, 200);

/// The bytes of a PNG file. Of a 3-D grid, it shows the plane of the first source.
pub fn arrival_times<const D: usize>(
    name: &str,
    shape: [usize; D],
    times: &Array<f64>,
    sources: &[[usize; D]],
) -> anyhow::Result<Vec<u8>> {
    let (rows, columns, plane) = (shape[D - 2], shape[D - 1], if D == 3 { sources[0][0] } else { 0 });
    let times = &times.view(plane * rows * columns..(plane + 1) * rows * columns)[..];
    let latest = times.iter().copied().filter(|time| time.is_finite()).fold(0.0, f64::max);
    let band = band_width(latest);
    let bands = (latest / band).floor() + 1.0;
    let colour = |time: f64| match time.is_finite() {
        true => ViridisRGB::get_color((time / band).floor() / (bands - 1.0).max(1.0)),
        false => NEVER_REACHED,
    };

    let [width, height] =
        [columns, rows].map(|len| (LONGEST * len as f64 / rows.max(columns) as f64).max(SHORTEST) as u32);
    let size = (width + 220, height + 130);
    let mut pixels = vec![0; 3 * (size.0 * size.1) as usize];
    let canvas = BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area();
    canvas.fill(&WHITE)?;
    let title = format!("Arrival times in {name}{}", if D == 3 { format!(", at I = {plane}") } else { String::new() });
    let (left, right) = canvas.titled(&title, ("sans-serif", 24))?.split_horizontally(width + 100);

    // Rows count downwards, as an array is printed.
    let mut map = ChartBuilder::on(&left)
        .margin(15)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(-0.5..columns as f64 - 0.5, rows as f64 - 0.5..-0.5)?;
    let whole = |index: &f64| if index.fract().abs() < 1e-6 { format!("{:.0}", index.abs()) } else { String::new() };
    map.configure_mesh()
        .disable_mesh()
        .label_style(("sans-serif", 18))
        .x_labels(width as usize / 80)
        .y_labels(height as usize / 60)
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .x_desc(["I", "J", "K"][D - 1])
        .y_desc(["I", "J", "K"][D - 2])
        .draw()?;
    let area = map.plotting_area().strip_coord_spec();
    let (width, height) = area.dim_in_pixel();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let (row, column) = (y as usize * rows / height as usize, x as usize * columns / width as usize);
        area.draw_pixel((x as i32, y as i32), &colour(times[row * columns + column]))?;
    }
    let shown = sources.iter().filter(|source| D == 2 || source[0] == plane);
    map.draw_series(shown.map(|source| Circle::new((source[D - 1] as f64, source[D - 2] as f64), 5, RED.filled())))?;

    let mut scale = ChartBuilder::on(&right)
        .margin(15)
        .margin_bottom(65)
        .right_y_label_area_size(70)
        .build_cartesian_2d(0.0..1.0, 0.0..bands * band)?;
    let rounded = |time: &f64| format!("{:?}", *time as f32);
    scale.configure_mesh().disable_mesh().label_style(("sans-serif", 18)).y_label_formatter(&rounded).draw()?;
    scale.draw_series((0..bands as u32).map(f64::from).map(|step| {
        Rectangle::new([(0.0, step * band), (1.0, (step + 1.0) * band)], colour((step + 0.5) * band).filled())
    }))?;
    canvas.present()?;
    drop((map, scale, area, left, right, canvas));

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(png)
}

/// A round number that makes from 10 to 25 bands.
fn band_width(latest: f64) -> f64 {
    let most = if latest > 0.0 { latest / 10.0 } else { 1.0 };
    let power = 10_f64.powf(most.log10().floor());
    power * [5.0, 2.0].into_iter().find(|&digit| digit * power <= most).unwrap_or(1.0)
}
