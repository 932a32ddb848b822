//! Makes a window look like the printed page that Tesseract expects: dark text on white, with no boxes around it.

use crate::desktop::Picture;

/// How far around a pixel its background is taken from, in points. Text covers less than half of that.
const SURROUNDINGS: f64 = 9.0;
/// No letter has a straight stroke this long, in points: across, and down.
const RULE_ACROSS: f64 = 30.0;
const RULE_DOWN: f64 = 22.0;
/// A smaller difference from the background is a gradient or a shadow.
const FAINT: u8 = 14;

/// A binary PGM of the picture's text, `zoom` times as large.
pub fn page(picture: &Picture, scale: f64, zoom: usize) -> Vec<u8> {
    let (width, height) = (picture.width as usize, picture.height as usize);
    let luma = |[red, green, blue, _]: &[u8; 4]| {
        ((u32::from(*red) * 77 + u32::from(*green) * 150 + u32::from(*blue) * 29) >> 8) as u8
    };
    let grey: Vec<u8> = picture.rgba.as_chunks().0.iter().map(luma).collect();
    let pixels = |points: f64| (points * scale.max(1.0)) as usize;
    let mut ink = against_background(&grey, width, height, pixels(SURROUNDINGS));
    let mut rules = Vec::new();
    (0..height).for_each(|y| find_rules(&ink, y * width, 1, width, pixels(RULE_ACROSS), &mut rules));
    (0..width).for_each(|x| find_rules(&ink, x, width, height, pixels(RULE_DOWN), &mut rules));
    rules.into_iter().for_each(|at| ink[at] = 0);

    let mut page = format!("P5 {} {} 255\n", width * zoom, height * zoom).into_bytes();
    let between = |a: u8, b: u8, step: usize| ((usize::from(a) * (zoom - step) + usize::from(b) * step) / zoom) as u8;
    let widened = |y: usize| -> Vec<u8> {
        let row = &ink[y * width..][..width];
        (0..width * zoom).map(|x| between(row[x / zoom], row[(x / zoom + 1).min(width - 1)], x % zoom)).collect()
    };
    let mut above = widened(0);
    for y in 1..=height {
        let below = widened(y.min(height - 1));
        (0..zoom).for_each(|step| page.extend(above.iter().zip(&below).map(|(a, b)| !between(*a, *b, step))));
        above = below;
    }
    page
}

/// How far each pixel is from the commonest level around it, so that light text on dark counts too.
fn against_background(grey: &[u8], width: usize, height: usize, reach: usize) -> Vec<u8> {
    let mut ink = vec![0; grey.len()];
    let tile = (reach / 2).max(1);
    for (top, left) in (0..height).step_by(tile).flat_map(|top| (0..width).step_by(tile).map(move |left| (top, left))) {
        let span =
            |from: usize, limit: usize, margin: usize| from.saturating_sub(margin)..(from + tile + margin).min(limit);
        let mut counts = [0u16; 32];
        let (mut background, mut most) = (0, 0);
        for y in span(top, height, reach).step_by(2) {
            for &level in grey[y * width..][span(left, width, reach)].iter().step_by(2) {
                let count = &mut counts[usize::from(level / 8)];
                *count += 1;
                if *count > most {
                    (background, most) = (level, *count);
                }
            }
        }
        for at in span(top, height, 0).flat_map(|y| span(left, width, 0).map(move |x| y * width + x)) {
            ink[at] = Some(grey[at].abs_diff(background)).filter(|apart| *apart >= FAINT).unwrap_or(0);
        }
    }
    ink
}

/// Notes the pixels of every unbroken run of ink along one row or column that is at least `least` long.
fn find_rules(ink: &[u8], start: usize, stride: usize, length: usize, least: usize, rules: &mut Vec<usize>) {
    let mut run = 0;
    for step in 0..=length {
        if step < length && ink[start + step * stride] > 0 {
            run += 1;
            continue;
        }
        if run >= least {
            rules.extend((step - run..step).map(|step| start + step * stride));
        }
        run = 0;
    }
}
