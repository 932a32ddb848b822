//! Running Tesseract, and reading its table of words.

use std::process::Stdio;

use tokio::io::AsyncWriteExt;

use super::{Line, ink};
use crate::deadline::Deadline;
use crate::desktop::{Check, Error, Picture, Result, child};
use crate::screen::Rect;

const FIX: &str = "install Tesseract (Debian: sudo apt-get install tesseract-ocr)";
/// Below this, a word is more often an icon than text.
const MIN_CONFIDENCE: f64 = 55.0;

pub fn check() -> Check {
    match which::which("tesseract") {
        Ok(path) => Check::ok("OCR", path.display().to_string()),
        Err(_) => Check::limited("OCR", "windows without an accessibility tree cannot be read", FIX),
    }
}

/// Places are in pixels. `scale` is how many of them make a point.
pub async fn recognize(picture: Picture, scale: f64, deadline: &Deadline) -> Result<Vec<Line>> {
    if picture.is_blank() {
        return Ok(Vec::new());
    }
    let failed = |why: String| Error::Failed(format!("Could not read the text in the picture: {why}"));
    let mut command = child::command("tesseract");
    // Sparse text, as a table. Its threads only wait for each other on a picture this small.
    command
        .args(["stdin", "stdout", "--psm", "11", "--dpi", "200", "-c", "tessedit_do_invert=0", "tsv"])
        .env("OMP_THREAD_LIMIT", "1");
    let started =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn();
    let mut tesseract = started.map_err(|error| failed(format!("{error}; {FIX}")))?;
    // Screen text is about half the size that Tesseract is trained on.
    let zoom = if scale < 1.5 { 2 } else { 1 };
    let run = async {
        let page = tokio::task::spawn_blocking(move || ink::page(&picture, scale, zoom)).await?;
        if let Some(mut input) = tesseract.stdin.take() {
            // If it has stopped early, its own message says why.
            input.write_all(&page).await.ok();
        }
        tesseract.wait_with_output().await
    };
    let output = deadline.wait("the text in the picture", run).await?.map_err(|error| failed(error.to_string()))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(lines(&String::from_utf8_lossy(&output.stdout), zoom as i32))
}

fn word(row: &str, zoom: i32) -> Option<Line> {
    let [_, _, _, _, _, _, left, top, width, height, confidence, text] = row.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let number = |text: &str| text.parse::<i32>().ok().map(|pixels| pixels / zoom);
    let place = Rect::new(number(left)?, number(top)?, number(width)?, number(height)?);
    // A blinking caret must not look like a letter that comes and goes.
    let is_caret = place.width <= 2 && place.height > 12;
    (confidence.parse::<f64>().ok()? >= MIN_CONFIDENCE && !text.trim().is_empty() && !is_caret)
        .then(|| (text.trim().to_owned(), place))
}

/// Joins words that are no more than a space apart. Tesseract's own lines run across neighbouring buttons.
fn lines(table: &str, zoom: i32) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (text, place) in table.lines().filter_map(|row| word(row, zoom)) {
        let follows = |last: &Rect| {
            let same_line = place.y < last.bottom() && last.y < place.bottom();
            same_line && (-2..=last.height.max(place.height)).contains(&(place.x - last.right()))
        };
        match lines.last_mut().filter(|(_, last)| follows(last)) {
            Some((line, last)) => {
                let top = last.y.min(place.y);
                *last = Rect::new(last.x, top, place.right() - last.x, last.bottom().max(place.bottom()) - top);
                *line += &format!(" {text}");
            }
            None => lines.push((text, place)),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_join_into_labels_but_not_across_buttons() {
        let row = |left, width, confidence, text| {
            format!("5\t1\t1\t1\t1\t1\t{left}\t20\t{width}\t24\t{confidence}\t{text}\n")
        };
        let table =
            [row(0, 80, 96, "Delete"), row(90, 60, 91, "note"), row(240, 70, 95, "Save"), row(400, 20, 12, "@")]
                .concat();
        let found =
            [("Delete note".to_owned(), Rect::new(0, 10, 75, 12)), ("Save".to_owned(), Rect::new(120, 10, 35, 12))];
        assert_eq!(lines(&table, 2), found);
    }
}
