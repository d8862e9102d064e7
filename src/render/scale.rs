//! Bilinear scaling of animated tiles. tiny-skia's general transform filter would take a third of a move's CPU time.

use tiny_skia::Pixmap;

use super::Rect;

/// The indexes of the two source pixels of one target pixel, each with its weight in 256ths.
type FilterTaps = [(usize, u32); 2];

/// Returns a pixmap of the size of `target` that contains `pixmap`, scaled about its center by `zoom`.
pub fn scale_pixmap(pixmap: &Pixmap, zoom: f32, target: Rect) -> Option<Pixmap> {
    let mut scaled = Pixmap::new(target.width as u32, target.height as u32)?;
    let column_taps = compute_filter_taps(pixmap.width(), scaled.width(), zoom);
    let row_taps = compute_filter_taps(pixmap.height(), scaled.height(), zoom);
    let source_rows: Vec<&[[u8; 4]]> = pixmap.data().as_chunks().0.chunks(pixmap.width() as usize).collect();
    let target_rows = scaled.data_mut().as_chunks_mut().0.chunks_mut(column_taps.len());
    let mut blended_row = Vec::new();
    for (target_row, [(top, top_weight), (bottom, bottom_weight)]) in target_rows.zip(row_taps) {
        let pairs = source_rows[top].iter().zip(source_rows[bottom]);
        blended_row.clear();
        blended_row.extend(pairs.map(|(a, b)| interpolate_pixels(*a, top_weight, *b, bottom_weight)));
        for (pixel, &[(left, left_weight), (right, right_weight)]) in target_row.iter_mut().zip(&column_taps) {
            // Most of a tile is one color, which interpolation would not change.
            let is_uniform = blended_row[left] == blended_row[right] && left_weight + right_weight == 256;
            *pixel = if is_uniform {
                blended_row[left]
            } else {
                interpolate_pixels(blended_row[left], left_weight, blended_row[right], right_weight)
            };
        }
    }
    Some(scaled)
}

/// Returns the taps of each target pixel along one axis. Taps outside the source have weight 0, which smooths the edge.
fn compute_filter_taps(source_length: u32, target_length: u32, zoom: f32) -> Vec<FilterTaps> {
    let create_tap = |index: f32, weight| {
        if (0.0..source_length as f32).contains(&index) { (index as usize, weight) } else { (0, 0) }
    };
    Vec::from_fn(target_length as usize, |index| {
        let position = (index as f32 + 0.5 - target_length as f32 / 2.0) / zoom + source_length as f32 / 2.0 - 0.5;
        let first_index = position.floor();
        let second_weight = (256.0 * (position - first_index)) as u32;
        [create_tap(first_index, 256 - second_weight), create_tap(first_index + 1.0, second_weight)]
    })
}

/// One multiplication handles two channels.
#[inline]
fn interpolate_pixels(a: [u8; 4], a_weight: u32, b: [u8; 4], b_weight: u32) -> [u8; 4] {
    const EVEN_BYTES: u32 = 0x00ff_00ff;
    let [a, b] = [a, b].map(u32::from_le_bytes);
    let mix_channel_pair = |shift: u32| {
        ((((a >> shift) & EVEN_BYTES) * a_weight + ((b >> shift) & EVEN_BYTES) * b_weight) >> 8) & EVEN_BYTES
    };
    (mix_channel_pair(0) | (mix_channel_pair(8) << 8)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ZOOMS: [f32; 3] = [0.5, 1.0, 1.2];
    const SQUARE_SIZE: u32 = 40;
    const TARGET_SIZE: u32 = 60;

    fn create_square() -> Pixmap {
        let mut square = Pixmap::new(SQUARE_SIZE, SQUARE_SIZE).unwrap();
        square.fill(tiny_skia::Color::from_rgba8(10, 120, 255, 255));
        square
    }

    fn scale_square(zoom: f32) -> Pixmap {
        scale_pixmap(&create_square(), zoom, Rect::new(0, 0, TARGET_SIZE as i32, TARGET_SIZE as i32)).unwrap()
    }

    fn get_alphas(pixmap: &Pixmap) -> Vec<f32> {
        pixmap.pixels().iter().map(|pixel| f32::from(pixel.alpha()) / 255.0).collect()
    }

    #[test]
    fn scaling_preserves_color() {
        for zoom in ZOOMS {
            let center_pixel = scale_square(zoom).pixel(TARGET_SIZE / 2, TARGET_SIZE / 2);
            assert_eq!(center_pixel, create_square().pixel(0, 0), "zoom {zoom}");
        }
    }

    #[test]
    fn scaled_size_is_proportional_to_zoom() {
        for zoom in ZOOMS {
            let size = get_alphas(&scale_square(zoom)).iter().sum::<f32>().sqrt();
            assert!((size - SQUARE_SIZE as f32 * zoom).abs() < 0.1, "zoom {zoom} gave size {size}");
        }
    }

    #[test]
    fn scaling_is_symmetric_about_the_center() {
        for zoom in ZOOMS {
            let alphas = get_alphas(&scale_square(zoom));
            assert!(alphas.iter().zip(alphas.iter().rev()).all(|(a, b)| (a - b).abs() < 0.02), "zoom {zoom}");
        }
    }
}
